import { Failure, ignoreFailure, isFailure } from '../../core/failure.ts';
import { joinNotes, type Remark } from '../../core/notes.ts';
import { tryAgainAt } from '../../graph/failure.ts';
import { inkPart } from '../../graph/onenote/writer.ts';
import { LISTING_LAG } from '../../mirror/index.ts';
import type { PageContent } from '../../model/model.ts';
import { addressOf, rowOf, type LocatedPage, type PageRow, type Place } from '../../model/places.ts';
import type { Change } from '../../user-data/changes.ts';
import type { KeptPage } from '../../user-data/trash.ts';
import { Trash } from '../../user-data/trash.ts';
import { whereaboutsIn, whereaboutsOf, type Draft, type Recorded, type UndoIds } from '../history/history.ts';
import { lookUpNow } from '../lookup/lookup.ts';
import { partsFor } from './copied-files.ts';
import { locateNew, type PageCreator } from './create.ts';
import type { WriteDependencies } from './dependencies.ts';
import type { PagePatcher } from './patcher.ts';
import { quoted } from './reports.ts';
import type { WriteTargets } from './targets.ts';

const AGAIN = 'Call undo_change again in a minute: it goes on with this page and makes no second one.';

interface Restoration {
  kept: KeptPage;
  place: Place;
  /** Of its pictures and files, by resource id. */
  sizes: Record<string, number>;
}

/** Makes a deleted page anew from the trash. Each step is on record first, so that a later call can go on with it. */
export class PageRestorer {
  readonly #dependencies: WriteDependencies;
  readonly #targets: WriteTargets;
  readonly #creator: PageCreator;
  readonly #patcher: PagePatcher;

  constructor(
    dependencies: WriteDependencies,
    targets: WriteTargets,
    creator: PageCreator,
    patcher: PagePatcher,
  ) {
    this.#dependencies = dependencies;
    this.#targets = targets;
    this.#creator = creator;
    this.#patcher = patcher;
  }

  /** `attempt` is the record of an earlier call that did not finish. */
  async restore(deletion: Change, undo: UndoIds, attempt: Change | undefined): Promise<PageRow & Recorded> {
    const { workers, history, transcripts, reader } = this.#dependencies;
    const restoration = await this.#prepare(deletion);
    const { kept, place, sizes } = restoration;
    const { title } = kept.entry;
    const ink = await workers.summarizeInk(kept.inkml);
    const document = await workers.prepareRestore(kept.html, sizes, ink ? Buffer.byteLength(kept.inkml!) : 0);
    const hasInk = ink && document.hasRoomForInk;

    const namesakeIds = attempt?.namesakeIds ?? (await this.#targets.namesakeIds(place, title));
    const draft: Draft = {
      ...whereaboutsOf({ root: place.section.root, id: null }, place),
      ...undo,
      kind: 'created',
      title,
      former: whereaboutsIn(deletion),
      namesakeIds,
      inkVersion: hasInk ? ink.version : null,
      after: document.html,
    };
    let located = attempt && (await this.#madeEarlier(attempt, place, document.html));
    let content: PageContent | undefined;
    if (!located) {
      const parts = [
        ...(await partsFor(document.copies, kept.bytesOf)),
        ...(hasInk ? [inkPart(kept.inkml!)] : []),
      ];
      const recording = await history.begin(draft);
      if (!recording.isStored)
        throw new Failure(
          'store_unavailable',
          'Nothing was sent: the store is down or slow.',
          'Try again in a minute.',
        );
      const earlier = { known: new Set(namesakeIds), isListed: true };
      ({ located, content } = await this.#creator.create(
        place,
        title,
        { html: document.html, parts },
        earlier,
        recording,
      ));
    }
    const created = { ...draft, pageId: located.page.id, isServed: content !== undefined };
    if (ink) await transcripts.carryOver(deletion.pageId!, ink, located.page.id);
    if (document.deferred > 0) {
      await history.begin(created);
      await this.#refill(located, restoration);
      content = undefined;
    }

    content ??= await ignoreFailure(reader.content(addressOf(located)));
    const recorded = await history.record({
      ...created,
      ...(content && { after: content.html, isSeen: true, isServed: true }),
    });
    const note = joinNotes(
      'The page has a new id, so links to the old one do not work. It is last in its section, and not a subpage.',
      ...document.notes,
      ...(content
        ? await this.#losses(kept, content)
        : ['OneNote does not show it yet, so it could not be compared with the original.']),
      !content && ink && !hasInk && 'Its handwriting is too large for OneNote to take.',
      recorded.note,
    );
    return { ...rowOf(located), changeId: recorded.changeId, note };
  }

  async #prepare({ state, root, pageId, sectionId, trashId = '' }: Change): Promise<Restoration> {
    const { store, clock, sources, reader } = this.#dependencies;
    if (state === 'sent' && (await ignoreFailure(reader.content({ root, id: pageId! }), 'not_found'))) {
      throw new Failure(
        'conflict',
        'Nothing was restored: the deletion did not take effect.',
        `The page is still there, with the id ${pageId}.`,
      );
    }
    const kept = await new Trash(store, clock).open(trashId);
    const sizes: Record<string, number> = {};
    for (const resource of kept.entry.resources) sizes[resource.id] = (await kept.bytesOf(resource)).length;
    const place = await ignoreFailure(
      lookUpNow(await sources.open(), root, (lookup) => lookup.section(sectionId ?? '')),
      'not_found',
    );
    if (place?.path) return { kept, place, sizes };
    // A section that no tree holds may still exist.
    if (place && (await ignoreFailure(this.#targets.namesakeIds(place, kept.entry.title), 'not_found')))
      return { kept, place, sizes };
    throw new Failure(
      'not_found',
      `Nothing was restored: the page's section, ${kept.entry.path}, is gone.`,
      `Restore the section in OneNote, or get the page with "onenote-mcp trash export ${trashId} FOLDER".`,
    );
  }

  /** The page that an earlier call created. Undefined once it is clear that there is none. */
  async #madeEarlier(
    { pageId, title, namesakeIds = [], at }: Change,
    place: Place,
    html: string,
  ): Promise<LocatedPage | undefined> {
    const { clock } = this.#dependencies;
    if (pageId)
      return (
        await this.#targets.locate(await this.#targets.find({ page: pageId, root: place.section.root }))
      ).located;
    const { found, lookalikes } = await this.#creator.lookFor(
      place.section,
      title,
      html,
      ({ id }) => !namesakeIds.includes(id),
    );
    if (found) return locateNew(place, found.page);
    if (clock.now() >= at + LISTING_LAG && lookalikes.length === 0) return undefined;
    throw new Failure(
      'unavailable',
      lookalikes[0]
        ? `Nothing was sent: an earlier call may have restored the page as ${lookalikes[0].id}, which does not read the same yet.`
        : 'Nothing was sent: an earlier call may have restored the page, and OneNote can take minutes to list it.',
      lookalikes[0] ? 'Read that page.' : tryAgainAt(at + LISTING_LAG, clock.now()),
    );
  }

  /** Sends the pictures and files for which the first request had no room. */
  async #refill(located: LocatedPage, { kept, sizes }: Restoration): Promise<void> {
    const change = { kind: 'refill', original: kept.html, sizes } as const;
    const refilling = this.#dependencies.locks.take(
      () => this.#targets.find({ page: located.page.id, root: located.section.root }),
      async (target) => {
        while ((await this.#patcher.patch(target, change, { bytesOf: kept.bytesOf })).plan.deferred > 0);
      },
    );
    await refilling.catch((error: unknown) => {
      if (!isFailure(error)) throw error;
      throw new Failure(
        error.code,
        `The page is back as ${located.page.id}, but still lacks some pictures or files. ${error.what}`,
        AGAIN,
      );
    });
  }

  async #losses(kept: KeptPage, restored: PageContent): Promise<Remark[]> {
    const { workers } = this.#dependencies;
    const { removed } = await workers.markdownChanges(kept.html, restored.html);
    const [ink, restoredInk] = await Promise.all(
      [kept, restored].map(({ inkml }) => workers.summarizeInk(inkml)),
    );
    const isInkLost = ink?.version !== restoredInk?.version;
    return [
      removed.length > 0 && `These did not come back as they were: ${quoted(removed)}.`,
      isInkLost && `Its handwriting did not come back${restoredInk ? ' exactly' : ''}.`,
      removed.length > 0 || isInkLost
        ? `"onenote-mcp trash export ${kept.entry.id} FOLDER" gives the original.`
        : 'Its text, tags, pictures, files and handwriting match the original.',
    ];
  }
}
