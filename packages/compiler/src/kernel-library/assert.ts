/** In a kernel, a failure stops the work-item and is reported as the `onAssert` setting says. */
export function assert(condition: unknown, message = 'Assertion failed.'): asserts condition {
  if (!condition) throw new Error(message);
}
