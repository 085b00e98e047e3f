/** An argument of a named kernel that can be changed after the launch was recorded in a graph. */
export class DynamicParameter<T> {
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  /** @internal */
  static resolve(argument: unknown): unknown {
    return argument instanceof DynamicParameter ? argument.#value : argument;
  }

  /** Graphs that were finalized already take the value at their next `update()`. */
  update(value: T): void {
    this.#value = value;
  }
}
