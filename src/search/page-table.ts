import { FIELDS, WEIGHTS, type Field } from './fields.ts';

export interface PageEntry {
  number: number;
  id: string;
  sectionId: string | null;
  /** For each of `FIELDS`, the position after its last word. */
  fieldEnds: number[];
}

/** BM25's b: how much less a word counts on a long page. */
const LENGTH_PENALTY = 0.75;
const FIELD_WEIGHTS = Object.values(WEIGHTS);
const FILES = FIELDS.indexOf('attachmentText');

/** The indexed pages by number, with what the ranking needs of each. */
export class PageTable {
  readonly count: number = 0;
  /** One more than the highest number. */
  readonly size: number;
  readonly ids: string[] = [];
  readonly bySection = new Map<string, number[]>();
  readonly #fieldEnds: Int32Array;
  readonly #usualLength: number;

  constructor(size: number, entries: Iterable<PageEntry>) {
    this.size = size;
    this.ids.length = this.size;
    this.#fieldEnds = new Int32Array(this.size * FIELDS.length);
    let words = 0;
    for (const { number, id, sectionId, fieldEnds } of entries) {
      this.count++;
      this.ids[number] = id;
      this.#fieldEnds.set(fieldEnds, number * FIELDS.length);
      words += this.#start(number, FILES);
      if (sectionId === null) continue;
      if (!this.bySection.has(sectionId)) this.bySection.set(sectionId, []);
      this.bySection.get(sectionId)!.push(number);
    }
    this.#usualLength = Math.max(1, words / Math.max(1, this.count));
  }

  fieldAt(page: number, position: number): Field {
    return FIELDS[this.#fieldAt(page, position)]!;
  }

  startOf(page: number, field: Field): number {
    return this.#start(page, FIELDS.indexOf(field));
  }

  /**
   * What one occurrence of a word counts for, as in BM25F. A page and its files each have their own length, so that a
   * long file does not push its page down. A title counts the same on any page.
   */
  weightAt(page: number, position: number): number {
    const field = this.#fieldAt(page, position);
    if (field === 0) return WEIGHTS.title;
    const ownLength = this.#start(page, FILES);
    const length = field === FILES ? this.#start(page, FILES + 1) - ownLength : ownLength;
    return FIELD_WEIGHTS[field]! / (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / this.#usualLength);
  }

  #fieldAt(page: number, position: number): number {
    let field = 0;
    while (field < FILES && position >= this.#start(page, field + 1)) field++;
    return field;
  }

  #start(page: number, field: number): number {
    return field === 0 ? 0 : this.#fieldEnds[page * FIELDS.length + field - 1]!;
  }
}
