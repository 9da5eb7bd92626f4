import { filePageKey } from '../../src/model/file-reading.ts';
import type { SimulatedMicrosoft } from '../../src/simulator/microsoft.ts';
import type { Random } from '../../src/simulator/random.ts';

/** Section files that trail OneNote or cannot be downloaded, for some rounds at a time. */
export class DriveFaults {
  readonly #random: Random;
  readonly #microsoft: SimulatedMicrosoft;
  #undo: (() => void)[] = [];

  constructor(random: Random, microsoft: SimulatedMicrosoft) {
    this.#random = random;
    this.#microsoft = microsoft;
  }

  nextRound() {
    const { drive, account } = this.#microsoft;
    if (this.#random.fraction() > 0.25) return;
    this.clear();
    for (const section of account.sections()) {
      const fault = this.#random.pick([
        'lag',
        'lag',
        'dropped',
        'unavailable',
        'corrupt',
        'none',
        'none',
      ] as const);
      if (fault === 'lag')
        this.#undo.push(drive.freeze(section, { bytesOnly: this.#random.fraction() < 0.5 }));
      else if (fault !== 'none') {
        drive.set(section, { fault });
        this.#undo.push(() => drive.reset(section));
      }
    }
  }

  clear() {
    for (const undo of this.#undo.splice(0)) undo();
  }

  /** Graph's id for a page that may have been shown under our key. */
  graphIdOf(id: string) {
    const pages = this.#microsoft.account.pages();
    return pages.find(({ linkGuid, parent }) => filePageKey(linkGuid, parent.id) === id)?.id ?? id;
  }
}
