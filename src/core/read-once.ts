/** Makes each read once: a later one under the same key gets the first one's result, or its failure. */
export class ReadOnce {
  readonly #reads = new Map<string, Promise<unknown>>();

  get<T>(key: string, read: () => Promise<T>): Promise<T> {
    if (!this.#reads.has(key)) this.#reads.set(key, read());
    return this.#reads.get(key) as Promise<T>;
  }
}
