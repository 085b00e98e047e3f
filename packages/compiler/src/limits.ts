/** Past these a kernel is refused at once. docs/kernels.md states them. */
export const LIMITS = {
  sourceCharacters: 1_000_000,
  /** Syntax nodes, counting a helper's once for each call. */
  nodes: 1_000_000,
  /** Syntax nodes inside one another, through calls. */
  nesting: 400,
  /** Elements of a plain array that is looped over or indexed by a variable. */
  listLength: 256,
  /** Bytes of all the typed arrays that a work-item creates. */
  privateBytes: 64 * 1024,
  /** Of one `console.log`, counting objects and their fields. */
  printedValues: 256,
};
