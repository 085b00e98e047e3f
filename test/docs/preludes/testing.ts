import { writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { expect } from 'expect';
import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import { runForked, UrResult, writeAssertRecord } from 'tsycl/mock';

export { expect, runForked, test, UrResult, writeAssertRecord };
export const mock = new UrMock();

// Two launches, of which the second waits for the first.
const q = new sycl.Queue();
const data = new sycl.Buffer(Float32Array, 4);
for (const value of [1, 2]) q.parallelFor(4, (i) => void (data[i] += value));

writeFileSync('aborts.ts', `process.kill(process.pid, 'SIGABRT');`);
