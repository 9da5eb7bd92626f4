import { LRUCache } from 'lru-cache';
import { MINUTE, SECOND, type Clock } from '../../core/clock.ts';
import { timeLeft } from '../../core/deadline.ts';

/** OneNote accepts writes to one section that are this far apart. */
const GAP = 2 * SECOND;
const REMEMBERED_FOR = 30 * MINUTE;

/** Keeps the writes to each section apart, once OneNote has refused one anywhere for coming too soon. */
export class WriteSpacing {
  readonly #clock: Clock;
  readonly #lastWrites = new LRUCache<string, number>({ max: 1000 });
  #spacesUntil = 0;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  noteCollision(): void {
    this.#spacesUntil = this.#clock.now() + REMEMBERED_FOR;
  }

  /** Call it before the read that a write depends on, so that no wait comes between the two. */
  async wait(sectionId: string): Promise<void> {
    for (let ms; (ms = this.#waitLeft(sectionId)) > 0;) await this.#clock.sleep(ms);
  }

  async send<T>(sectionId: string, write: () => Promise<T>): Promise<T> {
    // Checked again with no `await` before the write, since another may have been waiting too.
    while (this.#waitLeft(sectionId) > 0) await this.wait(sectionId);
    this.#noteWrite(sectionId);
    try {
      return await write();
    } finally {
      this.#noteWrite(sectionId);
    }
  }

  #waitLeft(sectionId: string): number {
    const now = this.#clock.now();
    const nextAt = (this.#lastWrites.get(sectionId) ?? 0) + GAP;
    return now < this.#spacesUntil ? Math.min(nextAt - now, GAP, timeLeft(this.#clock)) : 0;
  }

  #noteWrite(sectionId: string): void {
    this.#lastWrites.set(sectionId, this.#clock.now());
  }
}
