import type { Coverage, Fresh } from '../../mirror/index.ts';
import { titleOf, type LocatedPage, type PageRow } from '../../model/places.ts';
import type { TodoInContext } from '../../page/digest.ts';
import { textFilter } from '../../search/text-filter.ts';
import { listedRowOf, pathOf, type ListedRow, type RowOptions } from '../rows.ts';
import { compareKeys, newestFirst, TopItems, type SortKey, type Window, type Windowed } from '../window.ts';
import type { HitPosition } from './hit-window.ts';
import { searchPages, type SearchAnswer, type SearchOptions } from './page-search.ts';
import type { Scope, ScopeResolver } from './scope-resolver.ts';

export type Answer<Row> = Fresh<Windowed<Row> & { total: number; coverage: Coverage }>;
export type TodoState = 'open' | 'done' | 'all';
export type TodoRow = TodoInContext & { pageId: string; pageTitle: string; path: string };

type SearchFilter = Scope & SearchOptions & { linksTo?: string | undefined };

/** What can be asked across the account in one call. */
export class Queries {
  readonly #scopes: ScopeResolver;

  constructor(scopes: ScopeResolver) {
    this.#scopes = scopes;
  }

  search(
    query: string,
    filter: SearchFilter & { brief?: undefined },
    window: Window<HitPosition>,
  ): Promise<SearchAnswer<PageRow>>;
  search(query: string, filter: SearchFilter, window: Window<HitPosition>): Promise<SearchAnswer>;
  async search(query: string, filter: SearchFilter, window: Window<HitPosition>): Promise<SearchAnswer> {
    const { root, notebook, section, since, linksTo } = filter;
    const linkTarget = linksTo === undefined ? undefined : await this.#scopes.linkTarget(linksTo, root);
    const needs = {
      depth: filter.titleOnly ? 'listings' : 'attachments',
      readsPages: false,
      ...((filter.tag ?? linksTo) !== undefined && ({ depth: 'attachments', readsPages: true } as const)),
    } as const;
    return this.#scopes.ask(
      { root, notebook, section, since, ...needs, continues: !!window.after },
      (scope) => scope.index.snapshot(() => searchPages(scope, query, { ...filter, linkTarget }, window)),
    );
  }

  recent(filter: Scope, window: Window): Promise<Answer<PageRow>>;
  recent(
    filter: Scope & RowOptions & { untranscribed?: boolean },
    window: Window,
  ): Promise<Answer<ListedRow>>;
  recent(
    { untranscribed, brief, preview, ...within }: Scope & RowOptions & { untranscribed?: boolean },
    window: Window,
  ): Promise<Answer<ListedRow>> {
    const isAhead = (key: SortKey): boolean => !window.after || compareKeys(key, window.after) > 0;
    const needs = untranscribed
      ? ({ depth: 'contents', readsPages: true } as const)
      : ({
          depth: 'listings',
          readsPages: false,
          isEnough: (pages: LocatedPage[], olderThan: number) =>
            pages.filter(
              ({ page, modifiedAt }) => modifiedAt > olderThan && isAhead(newestFirst(page.id, modifiedAt)),
            ).length > window.size,
        } as const);

    return this.#scopes.ask({ ...within, ...needs, continues: !!window.after }, (scope) => {
      const { index, coverage, freshness } = scope;
      const wanted = untranscribed ? index.lists.untranscribed() : undefined;
      const newest = new TopItems<string>(window);
      let total = 0;
      scope.pages.forEach(({ modifiedAt }, id) => {
        if (modifiedAt < (within.since ?? 0) || wanted?.has(id) === false) return;
        total++;
        if (newest.mayTake(-modifiedAt)) newest.offer(id, newestFirst(id, modifiedAt));
      });
      const { items, next } = newest.result();
      const textOf = (id: string) => (scope.pages.get(id)?.searchable ? index.textOf(id, 'text') : undefined);
      const rows = items.map((id) => listedRowOf(scope.locate(id), { brief, preview }, () => textOf(id)));
      return { items: rows, next, total, coverage, freshness };
    });
  }

  /** Newest page first, and in reading order within a page. */
  todos(
    { state, query, ...within }: Scope & { state: TodoState; query?: string | undefined },
    window: Window,
  ): Promise<Answer<TodoRow>> {
    const fitsQuery = query === undefined ? undefined : textFilter(query);
    const isWanted = ({ done, text, heading, parent }: TodoInContext, path: string): boolean =>
      (state === 'all' || done === (state === 'done')) &&
      fitsQuery?.([text, heading, parent, path].join('\n')) !== false;

    const request = { ...within, depth: 'contents', readsPages: true, continues: !!window.after } as const;
    return this.#scopes.ask(request, (scope) => {
      const newest = new TopItems<TodoInContext & { pageId: string }>(window);
      let total = 0;
      for (const { pageId, todos } of scope.index.lists.todos()) {
        const page = scope.pages.get(pageId);
        if (!page?.searchable || page.modifiedAt < (within.since ?? 0)) continue;
        const path = fitsQuery ? pathOf(scope.locate(pageId)) : '';
        for (const [position, todo] of todos.entries()) {
          if (!isWanted(todo, path)) continue;
          total++;
          if (newest.mayTake(-page.modifiedAt))
            newest.offer({ ...todo, pageId }, [...newestFirst(pageId, page.modifiedAt), position]);
        }
      }
      const { items, next } = newest.result();
      const rows = items.map((todo) => {
        const located = scope.locate(todo.pageId);
        return { ...todo, pageId: located.page.id, pageTitle: titleOf(located.page), path: pathOf(located) };
      });
      return { items: rows, next, total, coverage: scope.coverage, freshness: scope.freshness };
    });
  }
}
