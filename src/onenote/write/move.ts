import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import type { PageContent, Root } from '../../model/model.ts';
import { checkCopyable } from '../../graph/onenote/writer.ts';
import { unmarkedWrite, WRITE_LAG } from '../../mirror/index.ts';
import { lookUpNow } from '../lookup/lookup.ts';
import { rowOf, type LocatedPage, type PageRow, type Place } from '../../model/places.ts';
import { AGAIN, Copying, type Copied, type Progress } from './copying.ts';
import { locateNew } from './create.ts';
import type { LivePage, PageReference, Target, WriteTargets } from './targets.ts';
import { poll } from './once.ts';
import type { WriteParts } from './dependencies.ts';
import type { PageRemover } from './remove.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import { requireLease } from './locks.ts';

interface Destination {
  section: string;
  root: Root | undefined;
  keepOriginal: boolean;
}

export type Moved = PageRow & { trashId: string | null; note: string | null };

interface Job {
  target: Target & { located: LocatedPage };
  original: LivePage;
  place: Place;
  copying: Copying;
}

interface Copy {
  located: LocatedPage;
  content: PageContent;
  /** What it lacks of the original, if anything. */
  flaw: 'text' | 'handwriting' | undefined;
  progress: Progress;
}

const NEW_ID = 'The page has a new id, and links to the old one no longer work.';

/** Graph has no move: the page is copied, the copy compared, and only then the original deleted. */
export class PageMover {
  readonly #parts: WriteParts;
  readonly #desk: WriteTargets;
  readonly #remove: PageRemover;

  constructor(parts: WriteParts, desk: WriteTargets, remove: PageRemover) {
    this.#parts = parts;
    this.#desk = desk;
    this.#remove = remove;
  }

  page(page: PageReference, { section, root, keepOriginal }: Destination): Promise<Moved> {
    return this.#parts.turns.take(
      async () => {
        checkCopyable(page.root, root);
        if (!keepOriginal) this.#remove.requireTrash();
        const target = await this.#desk.find(page);
        const place = await lookUpNow(target.context, root, (lookup) => lookup.section(section));
        checkCopyable(target.root, place.section.root);
        return { id: target.id, target, place, copying: new Copying(this.#parts, target, place.section) };
      },
      async ({ target: found, place, copying }, turn) => {
        if (!keepOriginal) requireLease(turn);
        const stored = await copying.recall();
        let job: Job;
        try {
          const target = await this.#desk.locate(found);
          job = { target, original: await this.#desk.read(target), place, copying };
        } catch (error) {
          if (!stored?.copyId || !stored.trashId || !isFailure(error, 'not_found')) throw error;
          const copy = await this.#describe(place, stored.copyId);
          return { ...rowOf(copy), trashId: stored.trashId, note: `An earlier call moved it. ${NEW_ID}` };
        }
        return keepOriginal ? this.#duplicate(job, stored) : this.#move(job, stored);
      },
    );
  }

  async #duplicate(job: Job, stored: Progress | undefined): Promise<Moved> {
    const { located, flaw, progress } = await this.#copy(job, stored, null);
    await job.copying.forget(progress);
    const note =
      flaw && `The copy's ${flaw} differs from the original's. Compare the two before relying on it.`;
    return { ...rowOf(located), trashId: null, note: note ?? null };
  }

  async #move(job: Job, stored: Progress | undefined): Promise<Moved> {
    const { target, original } = job;
    if (target.located.section.id === job.place.section.id) {
      const row = { ...rowOf(target.located), title: original.title };
      return { ...row, trashId: null, note: 'The page is in that section already; nothing was changed.' };
    }
    const kept = await this.#remove.keep(target, original);
    const copy = await this.#copy(job, stored, kept.trashId);
    const copyId = copy.located.page.id;
    const bothExist = (cause: string): Failure =>
      new Failure(
        'conflict',
        `The original was not deleted, because ${cause}. Both pages exist now; the copy is ${copyId}.`,
        'Compare them. To try again, remove the copy with delete_page and repeat this call.',
      );
    const edited = 'it has been edited since the copy was asked for';
    if (copy.progress.fingerprint !== fingerprintOf(original)) throw bothExist(edited);
    if (copy.flaw) throw bothExist(`the copy's ${copy.flaw} does not match`);

    const isDeleted = await this.#remove.deleteKept(kept, 'moved').catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      throw new Failure(
        error.code,
        `The page was copied as ${copyId}, but the original may still be there. ${error.what}`,
        AGAIN,
      );
    });
    if (!isDeleted) throw bothExist(edited);
    return { ...rowOf(copy.located), trashId: kept.trashId, note: NEW_ID };
  }

  /** Makes the copy, or goes on with the one that `stored` tells of, and shows it to the mirror. */
  async #copy(job: Job, stored: Progress | undefined, trashId: string | null): Promise<Copy> {
    const { target, original, place, copying } = job;
    const { title } = original;
    const namesakeIds = stored?.namesakeIds ?? (await this.#namesakes(place, title));
    const pending = (await this.#parts.mirror?.beginWrite({ section: place.section })) ?? unmarkedWrite;
    let copy: Copy | undefined;
    try {
      const started =
        stored ??
        (await copying.start({ fingerprint: fingerprintOf(original), title, namesakeIds, trashId }));
      const progress = await copying.finish({ ...started, trashId }, stored !== undefined);
      copy = progress && (await this.#inspect(job, progress));
      if (!copy) await copying.forget(started);
    } finally {
      await (copy
        ? pending.created(copy.located.page, copy.flaw ? undefined : copy.content)
        : pending.unsure());
    }
    if (!copy) {
      if (stored) return this.#copy(job, undefined, trashId);
      throw new Failure('unavailable', 'The copy has vanished. The original is untouched.', 'Try again.');
    }

    const ink = await this.#parts.workers.summarizeInk(original.inkml);
    if (ink) await this.#parts.transcripts.carryOver(target.id, ink, copy.located.page.id);
    return copy;
  }

  /** A copy keeps its original's stamps, so only its id can tell it from an older page of that title. */
  async #namesakes(place: Place, title: string): Promise<string[]> {
    const titled = await (await this.#parts.sources.open()).pages.liveTitled(place, title);
    return titled.map(({ page }) => page.id);
  }

  /** Undefined if the copy has been deleted since. */
  async #inspect({ original, place, copying }: Job, progress: Copied): Promise<Copy | undefined> {
    const { reader, clock } = this.#parts;
    const address = { root: place.section.root, id: progress.copyId };
    const mayLag = clock.now() < progress.awaitedUntil;
    let seen: Pick<Copy, 'content' | 'flaw'> | undefined;
    await poll(clock, mayLag ? [0, WRITE_LAG] : [0], async () => {
      const content = await ignoreFailure(reader.content(address), 'not_found');
      seen = content && { content, flaw: await this.#flawOf(content, original) };
      return seen && !seen.flaw ? true : undefined;
    });
    if (!seen && !mayLag) return undefined;
    if (!seen) throw new Failure('timeout', 'OneNote has made the copy, but does not show it yet.', AGAIN);

    await copying.save({ ...progress, awaitedUntil: 0 });
    const located = await this.#describe(place, progress.copyId);
    const page = { ...located.page, title: located.page.title || original.title };
    return { ...seen, located: { ...located, page }, progress };
  }

  async #flawOf(copy: PageContent, original: PageContent): Promise<Copy['flaw']> {
    const { workers } = this.#parts;
    if (!(await workers.sameContent(copy.html, original.html))) return 'text';
    const [one, other] = await Promise.all([copy, original].map(({ inkml }) => workers.summarizeInk(inkml)));
    return one?.version === other?.version ? undefined : 'handwriting';
  }

  async #describe(place: Place, id: string): Promise<LocatedPage> {
    return locateNew(place, await this.#parts.reader.page({ root: place.section.root, id }));
  }
}
