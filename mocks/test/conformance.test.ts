import { conformance } from 'tsycl/conformance';
import { UrMock } from 'tsycl/mock';

// Discrete memory and the assert copier, which no device without a driver otherwise exercises.
const mock = new UrMock({ execute: true });
conformance('mock', { required: true });
afterEach(() => mock.clearLog());
afterAll(() => expect(mock.leaks()).toEqual([]));
