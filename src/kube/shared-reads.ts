interface Batch<Want, Result> {
  readonly wants: Want[];
  readonly result: Promise<Result>;
}

/**
 * Lets concurrent callers share a read without any of them getting an answer that is older than its question:
 * a caller only ever joins a read that has not begun. At most one read per key is in flight, and one waits.
 */
export class SharedReads<Result, Want = void> {
  readonly #waiting = new Map<string, Batch<Want, Result>>();
  readonly #last = new Map<string, Promise<unknown>>();

  /** `read` is given what each caller in the batch wants, and must be the same for all callers of a key. */
  read(key: string, read: (wants: readonly Want[]) => Promise<Result>, want: Want): Promise<Result> {
    const waiting = this.#waiting.get(key);
    if (waiting) {
      waiting.wants.push(want);
      return waiting.result;
    }
    const wants = [want];
    const result = (this.#last.get(key) ?? Promise.resolve()).then(() => {
      this.#waiting.delete(key);
      return read(wants);
    });
    const forget = (): void => {
      if (this.#last.get(key) === settled) this.#last.delete(key);
    };
    const settled = result.then(forget, forget);
    this.#waiting.set(key, { wants, result });
    this.#last.set(key, settled);
    return result;
  }
}
