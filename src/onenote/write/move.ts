import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { joinNotes } from '../../core/notes.ts';
import type { PageContent, Root } from '../../model/model.ts';
import { checkCopyable } from '../../graph/onenote/writer.ts';
import { untrackedWrite, WRITE_LAG } from '../../mirror/index.ts';
import { changeIdFrom, whereaboutsOf, type Draft, type Recorded, type UndoIds } from '../history/history.ts';
import { lookUpNow } from '../lookup/lookup.ts';
import { addressOf, locate, rowOf, type LocatedPage, type PageRow, type Place } from '../../model/places.ts';
import { linksBrokenBy, type BrokenLink } from './broken-links.ts';
import { AGAIN, Copying, type Copied, type Progress, type Shortcut } from './copying.ts';
import { locateNew } from './create.ts';
import type { FoundCopy, GroupMember } from './move-group.ts';
import {
  spacingKeyOf,
  type LivePage,
  type LocatedTarget,
  type PageReference,
  type WriteTargets,
} from './targets.ts';
import { poll } from './once.ts';
import type { WriteDependencies } from './dependencies.ts';
import type { PageRemover } from './remove.ts';
import { fingerprintOf } from '../../model/fingerprint.ts';
import { requireLease } from './locks.ts';

interface Destination {
  section: string;
  root: Root | undefined;
  keepOriginal: boolean;
  /** For a move that is one of many. */
  member?: GroupMember;
}

export type Moved = PageRow & Recorded & { trashId: string | null; brokenLinks: BrokenLink[] };

interface Job {
  target: LocatedTarget;
  original: LivePage;
  place: Place;
  copying: Copying;
  member: GroupMember | undefined;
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
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;
  readonly #remover: PageRemover;

  constructor(dependencies: WriteDependencies, targets: WriteTargets, remover: PageRemover) {
    this.#dependencies = dependencies;
    this.#targets = targets;
    this.#remover = remover;
  }

  requireTrash(): void {
    this.#remover.requireTrash();
  }

  page(
    page: PageReference,
    { section, root, keepOriginal, member }: Destination,
    undo?: UndoIds,
  ): Promise<Moved> {
    const { locks, history } = this.#dependencies;
    return locks.take(
      async () => {
        checkCopyable(page.root, root);
        if (!keepOriginal) this.requireTrash();
        const target = await this.#targets.find(page, member?.context);
        const place = await lookUpNow(target.context, root, (lookup) => lookup.section(section));
        checkCopyable(target.root, place.section.root);
        return {
          id: target.id,
          target,
          place,
          copying: new Copying(this.#dependencies, target, place.section),
        };
      },
      async ({ target: found, place, copying }, lock) => {
        if (!keepOriginal) requireLease(lock);
        const stored = await copying.recall();
        const ids = { id: changeIdFrom('move', found.id, place.section.id), ...undo };
        let job: Job;
        try {
          const target = await this.#targets.locate(found);
          job = { target, original: await this.#targets.read(target), place, copying, member };
        } catch (error) {
          if (!stored?.copyId || !stored.trashId || !isFailure(error, 'not_found')) throw error;
          const copy = await this.#describe(place, stored.copyId);
          const changeId = await history.confirm(ids.id);
          return {
            ...rowOf(copy),
            trashId: stored.trashId,
            changeId,
            brokenLinks: [],
            note: `An earlier call moved it. ${NEW_ID}`,
          };
        }
        return keepOriginal ? this.#duplicate(job, stored) : this.#move(job, stored, ids);
      },
    );
  }

  async #duplicate(job: Job, stored: Progress | undefined): Promise<Moved> {
    const { history, workers } = this.#dependencies;
    const { located, content, flaw, progress } = await this.#copy(job, stored, null);
    const { changeId, note } = await history.record({
      ...whereaboutsOf(addressOf(located), located),
      kind: 'created',
      title: job.original.title,
      after: content.html,
      isSeen: true,
      inkVersion: (await workers.summarizeInk(content.inkml))?.version,
    });
    await job.copying.forget(progress);
    const aboutFlaw =
      flaw && `The copy's ${flaw} differs from the original's. Compare the two before relying on it.`;
    return { ...rowOf(located), trashId: null, changeId, brokenLinks: [], note: joinNotes(aboutFlaw, note) };
  }

  async #move(job: Job, stored: Progress | undefined, ids: Pick<Draft, 'id' | 'undoes'>): Promise<Moved> {
    const { target, original, member } = job;
    const { title } = original;
    if (target.located.section.id === job.place.section.id) {
      const note = 'The page is in that section already; nothing was changed.';
      return { ...rowOf(target.located), title, trashId: null, changeId: null, brokenLinks: [], note };
    }
    const kept = await this.#remover.keep(target, original);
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

    const { brokenLinks, note } = await linksBrokenBy(target, this.#dependencies.log);
    const former = whereaboutsOf(target, target.located);
    const change = {
      ...whereaboutsOf(addressOf(copy.located), copy.located),
      ...ids,
      kind: 'moved',
      title,
      former,
    } as const;
    const remove = () => this.#remover.deleteKept(kept, change);
    const recorded = await (member?.oneAtATime(spacingKeyOf(target), remove) ?? remove()).catch(
      (error: unknown) => {
        if (!isFailure(error)) throw error;
        throw new Failure(
          error.code,
          `The page was copied as ${copyId}, but the original may still be there. ${error.what}`,
          AGAIN,
        );
      },
    );
    if (!recorded) throw bothExist(edited);
    const { changeId } = recorded;
    return {
      ...rowOf(copy.located),
      trashId: kept.trashId,
      changeId,
      brokenLinks,
      note: joinNotes(NEW_ID, note, recorded.note),
    };
  }

  /** Makes the copy, or goes on with the one that `stored` tells of, and shows it to the mirror. */
  async #copy(job: Job, stored: Progress | undefined, trashId: string | null): Promise<Copy> {
    const { mirror, workers, transcripts } = this.#dependencies;
    const { target, original, place, copying, member } = job;
    const { title } = original;
    const namesakeIds =
      stored?.namesakeIds ??
      (await (member?.announce(place, original) ?? this.#targets.namesakeIds(place, title)));
    const pending = (await mirror?.beginWrite({ section: place.section })) ?? untrackedWrite;
    const isCopy = async (content: PageContent) => !(await this.#flawOf(content, original));
    let found: FoundCopy | undefined;
    const shortcut: Shortcut = async (operation) => {
      const seen = await member!.findCopy(operation, namesakeIds, isCopy);
      if (typeof seen === 'string') return seen;
      found = seen;
      return { copyId: seen.page.id };
    };
    const start = () =>
      copying.start(
        {
          fingerprint: fingerprintOf(original),
          title,
          namesakeIds,
          trashId,
          isOneOfMany: member !== undefined,
          createdAt: target.located.page.createdDateTime,
        },
        isCopy,
      );
    let copy: Copy | undefined;
    try {
      const started = stored ?? (await (member?.oneAtATime(place.section.id, start) ?? start()));
      await member?.waitForOthers();
      const progress = await copying.finish(
        { ...started, trashId },
        stored !== undefined,
        isCopy,
        member && !stored ? shortcut : undefined,
      );
      copy =
        progress &&
        (found
          ? { ...found, located: locateNew(place, found.page), flaw: undefined, progress }
          : await this.#inspect(job, progress));
      if (copy) await copying.save({ ...copy.progress, awaitedUntil: 0 });
      else await copying.forget(started);
    } finally {
      await (copy
        ? pending.created(copy.located.page, copy.flaw ? undefined : copy.content)
        : pending.unsure());
    }
    if (!copy) {
      if (stored) return this.#copy(job, undefined, trashId);
      throw new Failure('unavailable', 'The copy has vanished. The original is untouched.', 'Try again.');
    }

    member?.noteCopy(copy.located);
    const ink = await workers.summarizeInk(original.inkml);
    if (ink) await transcripts.carryOver(target.id, ink, copy.located.page.id);
    return copy;
  }

  /** Undefined if the copy has been deleted since. */
  async #inspect({ target, original, place, member }: Job, progress: Copied): Promise<Copy | undefined> {
    const { reader, clock } = this.#dependencies;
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

    // A bulk move gives no row, and the mirror's next listing fills in the rest.
    const partialRow = {
      ...target.located.page,
      id: progress.copyId,
      level: null,
      order: null,
      webUrl: null,
      linkGuid: null,
    };
    const located = member ? locate(place, partialRow) : await this.#describe(place, progress.copyId);
    const page = { ...located.page, title: located.page.title || original.title };
    return { ...seen, located: { ...located, page }, progress };
  }

  async #flawOf(copy: PageContent, original: PageContent): Promise<Copy['flaw']> {
    const { workers } = this.#dependencies;
    if (await workers.comparePages(copy.html, original.html)) return 'text';
    const [one, other] = await Promise.all([copy, original].map(({ inkml }) => workers.summarizeInk(inkml)));
    return one?.version === other?.version ? undefined : 'handwriting';
  }

  async #describe(place: Place, id: string): Promise<LocatedPage> {
    return locateNew(place, await this.#dependencies.reader.page({ root: place.section.root, id }));
  }
}
