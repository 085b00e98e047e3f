import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as sycl from 'tsycl';
import { UrMock } from 'tsycl/mock';
import { saxpy } from './saxpy';

test('saxpy gives the right sums in one launch', async () => {
  // Until the test ends this is the only device, so it needs no GPU and no compiler.
  using mock = new UrMock({ execute: true });
  const y = Float32Array.of(10, 20);
  await saxpy(new sycl.Queue(), 3, Float32Array.of(1, 2), y);
  assert.deepEqual(y, Float32Array.of(13, 26));
  assert.equal(mock.calls('enqueueKernelLaunch').length, 1);
});
