import { isoTime } from '../../core/clock.ts';
import { limits } from '../../core/limits.ts';
import { counted, joinNotes } from '../../core/notes.ts';
import { current, readSelection, withNotes, type Freshness } from '../../mirror/index.ts';
import type { Container } from '../../model/directory.ts';
import type { Root } from '../../model/model.ts';
import type { Store } from '../../store/store.ts';
import type { Change, ChangeLog } from '../../user-data/changes.ts';
import { KEPT_DAYS } from '../../user-data/expiry.ts';
import { isPageId, lookUp } from '../lookup/lookup.ts';
import type { ReadContext, Sources } from '../sources/sources.ts';
import { outlivesSelection } from './history.ts';

export interface ChangeQuery {
  since: number | undefined;
  page: string | undefined;
  notebook: string | undefined;
  top: number;
  /** The `revision` of the last change that an earlier call gave. */
  after: number | undefined;
}

export type ChangeRow = Pick<Change, 'kind' | 'by' | 'pageId' | 'title' | 'path' | 'added' | 'removed'> & {
  changeId: string;
  at: string;
  undoable: boolean;
  note: string | null;
};

/** Why `undo_change` would refuse it without looking at the page. */
export function whyNotUndoable({ by, kind, state, pageId, bytes }: Change): string | undefined {
  if (by === 'onenote') return 'It was made in OneNote, not through this server.';
  if (!pageId && state === 'done')
    return 'Only OneNote itself can delete a notebook, section group or section.';
  if (!pageId || (kind === 'moved' && state === 'sent')) return 'It was not seen to finish.';
  return (kind === 'edited' || kind === 'created') && bytes === 0
    ? 'The page was too large to keep.'
    : undefined;
}

/** Lists what has changed, at no request beyond the mirror's refresh. */
export class ChangeList {
  readonly #changes: ChangeLog;
  readonly #sources: Sources;
  readonly #store: Store;

  constructor(changes: ChangeLog, sources: Sources, store: Store) {
    this.#changes = changes;
    this.#sources = sources;
    this.#store = store;
  }

  async list(query: ChangeQuery): Promise<{ items: ChangeRow[]; next: number | null; freshness: Freshness }> {
    const context = await this.#sources.open();
    if (query.after === undefined) await context.mirror?.refresh();
    const { page, notebook: reference } = query;
    const notebook = reference
      ? (await lookUp(context, undefined, (lookup) => lookup.container(reference, ['notebook']))).container
      : undefined;
    // A deleted page is found by its id alone.
    const pageId =
      page &&
      (isPageId(page)
        ? (context.mirror?.page(page)?.page.id ?? page)
        : (await lookUp(context, undefined, (lookup) => lookup.page(page))).page.id);
    const { changedPages, ...mirrored } = await this.#askMirror(context, notebook, query.since ?? 0);
    const unexplained = new Set(pageId ? changedPages.filter((id) => id === pageId) : changedPages);
    const freshness = withNotes(
      mirrored.freshness,
      query.since !== undefined &&
        query.since < this.#changes.oldestKept &&
        `Changes are kept for ${KEPT_DAYS} days.`,
    );

    const items: ChangeRow[] = [];
    let [characters, last] = [0, 0];
    for await (const { change, row } of this.#rows(query.since ?? 0, pageId)) {
      for (const id of [change.pageId, change.former?.pageId]) unexplained.delete(id ?? '');
      const isInNotebook =
        !notebook || [change, change.former].some((place) => place?.notebookId === notebook.id);
      if (!isInNotebook || change.revision <= (query.after ?? 0)) continue;
      characters += JSON.stringify(row).length;
      if (items.length === query.top || (items.length > 0 && characters > limits.textPartCharacters))
        return { items, next: last, freshness };
      items.push(row);
      last = change.revision;
    }
    const aboutUnexplained =
      unexplained.size > 0 &&
      `${counted(unexplained.size, 'page')} changed in this period with no lines on record, as happens before the mirror first copies a page. list_recent_pages with since lists every page that changed.`;
    return { items, next: null, freshness: withNotes(freshness, aboutUnexplained) };
  }

  /** Always from the newest, because later changes tell what has been undone and which ids a page has had. */
  async *#rows(
    since: number,
    pageId: string | undefined,
  ): AsyncGenerator<{ change: Change; row: ChangeRow }> {
    const selection = await readSelection(this.#store);
    const pageIds = pageId ? new Set<string | null | undefined>([pageId]) : undefined;
    const undoneBy = new Map<string, string>();
    const movedByUs = new Set<string>();
    for await (const change of this.#changes.since(since)) {
      const { id, kind, by, former } = change;
      if (change.undoes && change.state === 'done' && !undoneBy.has(id)) undoneBy.set(change.undoes, id);
      if (former && by === 'server')
        movedByUs.add(`created ${change.pageId}`).add(`deleted ${former.pageId}`);
      // The mirror can take half of a move that was interrupted for the user's doing.
      if (by === 'onenote' && movedByUs.has(`${kind} ${change.pageId}`)) continue;
      if (pageIds && !pageIds.has(change.pageId) && !(former && pageIds.has(former.pageId))) continue;
      if (former) pageIds?.add(former.pageId);
      if (outlivesSelection(selection, change)) yield { change, row: rowOf(change, undoneBy.get(id)) };
    }
  }

  /** `changedPages` are those whose stamps lie in the period, whether or not a change is on record. */
  async #askMirror(
    { mirror, withoutMirror }: ReadContext,
    within: Container | Root | undefined,
    since: number,
  ): Promise<{ freshness: Freshness; changedPages: string[] }> {
    if (!mirror) {
      const freshness = withNotes(current(), withoutMirror, 'Changes made in OneNote itself are missing.');
      return { freshness, changedPages: [] };
    }
    const from = Math.max(since, this.#changes.oldestKept + 1);
    return mirror.query(within, 'contents', (scope) => ({
      freshness: withNotes(
        scope.freshness,
        !scope.coverage.complete && 'Changes made in OneNote show only for pages that the mirror follows.',
      ),
      changedPages: [...scope.pages]
        .filter(([, { modifiedAt }]) => modifiedAt >= from)
        .map(([key]) => scope.locate(key).page.id),
    }));
  }
}

function rowOf(change: Change, undoneBy: string | undefined): ChangeRow {
  const { id, at, kind, by, pageId, title, path, added, removed, former, undoes } = change;
  const note = joinNotes(
    change.state === 'sent' && 'OneNote did not confirm it, so it may not have happened, or only in part.',
    kind === 'moved' && `It was in ${former?.path ?? 'another section'}, with the id ${former?.pageId}.`,
    undoes && `It undid ${undoes}.`,
    undoneBy && `Undone by ${undoneBy}.`,
    change.note,
  );
  const undoable = !undoneBy && !whyNotUndoable(change);
  return {
    changeId: id,
    at: isoTime(at),
    kind,
    by,
    pageId,
    title,
    path: path ? `${path}/${title}` : null,
    added,
    removed,
    undoable,
    note,
  };
}
