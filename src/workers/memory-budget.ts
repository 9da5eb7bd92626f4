/** Lets work run only while the memory that it expects to take fits beside what is already running. */
export class MemoryBudget {
  readonly #total: number;
  #free: number;
  /** In their order of arrival. Each starts its work if that fits now. */
  readonly #waiting = new Set<() => void>();

  constructor(bytes: number) {
    this.#total = bytes;
    this.#free = bytes;
  }

  /** Work that expects more than the whole budget runs alone. Small work may pass large work that is waiting. */
  async spend<T>(expectedBytes: number, work: () => Promise<T>): Promise<T> {
    const bytes = Math.min(Math.ceil(expectedBytes), this.#total);
    await new Promise<void>((resolve) => {
      const startIfFits = () => {
        if (bytes > this.#free) return;
        this.#free -= bytes;
        this.#waiting.delete(startIfFits);
        resolve();
      };
      this.#waiting.add(startIfFits);
      startIfFits();
    });
    try {
      return await work();
    } finally {
      this.#free += bytes;
      for (const startIfFits of this.#waiting) startIfFits();
    }
  }
}
