import type { DirtyFlag, Manifest, PageRecord } from './records.ts';
import type { HeldRecord } from './state.ts';

const NO_FLAGS: DirtyFlag[] = [];
Object.freeze(NO_FLAGS);

/** A page's key, title and hash and its section's id each stand in several records. This keeps one copy of each. */
export class SharedValues {
  readonly #known = new Map<string, string>();

  /** Changes `record` to use the copies, and returns it. */
  applyTo(record: HeldRecord): HeldRecord {
    record.id = this.#shared(record.id);
    if (record.value === null) return record;
    if (record.kind === 'content') record.value = this.#shared(record.value as string);
    if (record.kind === 'section') {
      for (const entry of (record.value as Manifest).pages) {
        entry.id = this.#shared(entry.id);
        entry.title = this.#shared(entry.title);
      }
    }
    if (record.kind === 'page') {
      const page = record.value as PageRecord;
      page.sectionId = this.#shared(page.sectionId);
      if (page.dirtyFlags.length === 0) page.dirtyFlags = NO_FLAGS;
      if (page.copy) {
        page.copy.hash = this.#shared(page.copy.hash);
        page.copy.title = this.#shared(page.copy.title);
      }
    }
    return record;
  }

  #shared(text: string): string {
    const known = this.#known.get(text);
    if (known === undefined) this.#known.set(text, text);
    return known ?? text;
  }
}
