import type * as sycl from 'tsycl';

/** Matches an error by its code and message. */
export function refusal(code: sycl.ErrorCode, message: RegExp) {
  return expect.objectContaining({ code, message: expect.stringMatching(message) });
}
