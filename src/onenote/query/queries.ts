import type { TodoInContext } from '../../page/digest.ts';
import { evidenceFor, search, type Evidence, type Hits, type Reach } from '../../search/search.ts';
import { counted } from '../../core/notes.ts';
import { withNotes, type Coverage, type Fresh, type SearchScope } from '../../mirror/index.ts';
import { rowOf, titleOf, type LocatedPage, type PageRow } from '../../model/places.ts';
import { compareKeys, newestFirst, windowOf, type SortKey, type Window, type Windowed } from '../window.ts';
import type { Scope, ScopeResolver } from './scope-resolver.ts';

export type Answer<Row> = Fresh<Windowed<Row> & { total: number; coverage: Coverage }>;
export type TodoState = 'open' | 'done' | 'all';
export type TodoRow = TodoInContext & { pageId: string; pageTitle: string; path: string };

const SEEMING_OPERATOR = /\s(AND|OR|NOT)\s|\s-\p{L}/u;

/** "To Do", "todo" and "to-do:completed" are one tag. */
const plainTag = (tag: string): string => tag.toLowerCase().replace(/:completed$|[^a-z\d]/g, '');

/** What can be asked across the account in one call. */
export class Queries {
  readonly #corpora: ScopeResolver;

  constructor(corpora: ScopeResolver) {
    this.#corpora = corpora;
  }

  search(
    query: string,
    { tag, ...scope }: Scope & { tag?: string | undefined },
    window: Window,
  ): Promise<Answer<PageRow & Evidence>> {
    const question = {
      ...scope,
      depth: 'contents',
      readsPages: tag !== undefined,
      continues: !!window.after,
    } as const;
    return this.#corpora.ask(question, (corpus) => {
      const tagged = tag === undefined ? undefined : pagesTagged(corpus, tag);
      const reach: Reach = (id) => {
        const page = corpus.pages.get(id);
        if (!page || page.modifiedAt < (scope.since ?? 0) || tagged?.has(id) === false) return 'none';
        return page.searchable ? 'all' : 'title';
      };
      const hits = search(corpus.index, query, reach);
      const pageIds =
        hits.terms.length > 0
          ? hits.pageIds
          : newest(
              corpus,
              [...(tagged ?? [])].filter((id) => reach(id) === 'all'),
            );

      const { items, next } = windowOf(pageIds, (_, rank) => [rank], window);
      const { untranscribedInkPages } = corpus.coverage;
      const freshness = withNotes(
        corpus.freshness,
        hits.terms.length === 0 && !tagged && 'The query holds no word to look for.',
        tagged?.size === 0 && `No page has that tag. In use: ${tagsInUse(corpus).join(', ') || 'none'}.`,
        ...aboutMatching(query, hits),
        pageIds.length === 0 &&
          untranscribedInkPages > 0 &&
          `Handwriting on ${counted(untranscribedInkPages, 'page')} has no transcript to search; list_recent_pages with untranscribed finds them.`,
      );
      const rows = items.map((id) => ({
        ...rowOf(corpus.locate(id)),
        ...evidenceFor(corpus.index, id, hits.terms, reach),
      }));
      return { items: rows, next, total: pageIds.length, coverage: corpus.coverage, freshness };
    });
  }

  recent(
    { untranscribed, ...scope }: Scope & { untranscribed?: boolean },
    window: Window,
  ): Promise<Answer<PageRow>> {
    const isAhead = (key: SortKey): boolean => !window.after || compareKeys(key, window.after) > 0;
    const question = untranscribed
      ? ({ depth: 'contents', readsPages: true } as const)
      : ({
          depth: 'listings',
          readsPages: false,
          isEnough: (pages: LocatedPage[], olderThan: number) =>
            pages.filter(
              ({ page, modifiedAt }) => modifiedAt > olderThan && isAhead(newestFirst(page.id, modifiedAt)),
            ).length > window.size,
        } as const);

    return this.#corpora.ask({ ...scope, ...question, continues: !!window.after }, (corpus) => {
      const wanted = untranscribed ? corpus.index.untranscribed() : undefined;
      const pages = [...corpus.pages].filter(
        ([id, { modifiedAt }]) => modifiedAt >= (scope.since ?? 0) && wanted?.has(id) !== false,
      );
      const { items, next } = windowOf(pages, ([id, { modifiedAt }]) => newestFirst(id, modifiedAt), window);
      const { coverage, freshness } = corpus;
      return {
        items: items.map(([id]) => rowOf(corpus.locate(id))),
        next,
        total: pages.length,
        coverage,
        freshness,
      };
    });
  }

  /** Newest page first, and in reading order within a page. */
  todos({ state, ...scope }: Scope & { state: TodoState }, window: Window): Promise<Answer<TodoRow>> {
    const question = { ...scope, depth: 'contents', readsPages: true, continues: !!window.after } as const;
    return this.#corpora.ask(question, (corpus) => {
      const todos = corpus.index.todos().flatMap(({ pageId, todos: onPage }) => {
        const page = corpus.pages.get(pageId);
        if (!page?.searchable || page.modifiedAt < (scope.since ?? 0)) return [];
        return onPage
          .map((todo, position) => ({
            todo,
            pageId,
            key: [...newestFirst(pageId, page.modifiedAt), position],
          }))
          .filter(({ todo }) => state === 'all' || todo.done === (state === 'done'));
      });
      const { items, next } = windowOf(todos, ({ key }) => key, window);
      const rows = items.map(({ todo, pageId }) => {
        const { page, path } = corpus.locate(pageId);
        return { ...todo, pageId, pageTitle: titleOf(page), path: `${path}/${titleOf(page)}` };
      });
      return {
        items: rows,
        next,
        total: todos.length,
        coverage: corpus.coverage,
        freshness: corpus.freshness,
      };
    });
  }
}

function aboutMatching(query: string, hits: Hits): (string | false)[] {
  return [
    hits.loosened.length > 0 &&
      `Nothing matches exactly, so these are near matches (a prefix, one typo or the parts) for: ${hits.loosened.join(', ')}.`,
    hits.pageIds.length === 0 && hits.terms.length > 1 && whyNothing(hits),
    SEEMING_OPERATOR.test(query) &&
      'There are no operators: what follows a minus, and AND, OR and NOT themselves, were searched as words.',
  ];
}

/** A long query usually fails on one word. */
function whyNothing({ absent }: Hits): string {
  return absent.length > 0
    ? `Every word must occur, and no page searched has: ${absent.join(', ')}.`
    : 'Each word occurs, but no page searched has them all; try fewer.';
}

function pagesTagged({ index, pages }: SearchScope, tag: string): Set<string> {
  const tagged = index.tags().filter(({ tags }) => tags.some((name) => plainTag(name) === plainTag(tag)));
  return new Set(tagged.map(({ pageId }) => pageId).filter((id) => pages.get(id)?.searchable));
}

function tagsInUse({ index, pages }: SearchScope): string[] {
  return [...new Set(index.tags().flatMap(({ pageId, tags }) => (pages.has(pageId) ? tags : [])))].sort();
}

function newest({ pages }: SearchScope, ids: string[]): string[] {
  const keyOf = (id: string): SortKey => newestFirst(id, pages.get(id)?.modifiedAt ?? 0);
  return ids.toSorted((a, b) => compareKeys(keyOf(a), keyOf(b)));
}
