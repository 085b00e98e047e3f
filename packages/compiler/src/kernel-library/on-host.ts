/** True in plain JavaScript, and false in a compiled kernel. */
export function isOnHost(): boolean {
  return true;
}
