import { MB } from '../../core/limits.ts';
import { damaged, tooMuch } from '../failures.ts';

const PAGE_BYTES = 96 * MB;
/** Real sections need a few times their size, since paragraphs share styles and strokes share pens. */
const TIMES_FILE_SIZE = 60;

/**
 * Counts the bytes that are read, each time that they are read. Anything in a file can be referred to any number
 * of times, or by itself, so only this keeps time and memory in proportion to the file's size.
 */
export class Budget {
  readonly #total: number;
  #left: number;
  #leftForPage = PAGE_BYTES;

  constructor(fileSize: number) {
    this.#total = this.#left = TIMES_FILE_SIZE * fileSize + MB;
  }

  startSection(): void {
    this.#left = this.#total;
  }

  /** A page gets half of what is left at most, so that one which loops leaves enough for the others. */
  startPage(): void {
    this.#leftForPage = Math.min(PAGE_BYTES, this.#left / 2);
  }

  spend(bytes: number): void {
    this.#leftForPage -= bytes;
    if (this.#leftForPage < 0) throw tooMuch('The page');
    this.spendOutsidePage(bytes);
  }

  /** For stored files and lists of revisions, which can be of any size however small the page is. */
  spendOutsidePage(bytes: number): void {
    this.#left -= bytes;
    if (this.#left < 0) throw damaged('its parts refer to each other without end');
  }
}
