import { counted, type Remark } from '../../core/notes.ts';
import { withNotes, type Coverage, type Fresh, type SearchScope } from '../../mirror/index.ts';
import type { Directory } from '../../model/directory.ts';
import type { PageRow } from '../../model/places.ts';
import type { Reach } from '../../search/corpus.ts';
import type { Evidence } from '../../search/evidence.ts';
import { Places } from '../../search/places.ts';
import { search, type SearchResult } from '../../search/search.ts';
import { shapedRowOf, type BriefRow } from '../rows.ts';
import type { Window, Windowed } from '../window.ts';
import { pagesLinkingTo, type LinkTarget } from './backlinks.ts';
import { hitWindowOf, RANKED_HITS, type HitOrder, type HitPosition } from './hit-window.ts';

/** Times are in milliseconds, and each bound is included. */
export interface SearchOptions {
  alternatives?: string[] | undefined;
  exact?: boolean | undefined;
  titleOnly?: boolean | undefined;
  tag?: string | undefined;
  since?: number | undefined;
  until?: number | undefined;
  createdSince?: number | undefined;
  createdUntil?: number | undefined;
  sort?: HitOrder['sort'] | undefined;
  brief?: boolean | undefined;
}

export type SearchAnswer<Row = PageRow | BriefRow> = Fresh<
  Windowed<Row & Evidence, HitPosition> & { total: number; totalWhole: number; coverage: Coverage }
>;

/** "To Do", "todo" and "to-do:completed" are one tag. */
const plainTag = (tag: string): string => tag.toLowerCase().replace(/:completed$|[^a-z\d]/g, '');

export function searchPages(
  scope: SearchScope,
  query: string,
  options: SearchOptions & { linkTarget: LinkTarget | undefined },
  window: Window<HitPosition>,
): SearchAnswer {
  const { tag, linkTarget, exact = false } = options;
  const tagged = tag === undefined ? undefined : pagesTagged(scope, tag);
  const linking = linkTarget && pagesLinkingTo(scope, linkTarget);
  const filters = [
    ...[tagged, linking].flatMap((ids) => (ids ? (id: string) => ids.has(id) : [])),
    ...dateFilters(scope, options),
  ];
  const reach = (id: string): Reach => {
    const page = scope.pages.get(id);
    if (!page || !filters.every((passes) => passes(id))) return 'none';
    if (options.titleOnly) return 'title';
    return page.searchable ? 'all' : 'listing';
  };

  const listsAll = !!(tagged ?? linking) || (filters.length > 0 && query.includes('*'));
  const phrasings = [query, ...(options.alternatives ?? [])];
  const found = search(scope.index, {
    phrasings,
    exact,
    listsAll,
    reach,
    reachKey: filters.length > 0 || options.titleOnly ? undefined : scope.pagesVersion,
    places: placesIn(scope.directory),
  });
  const sort = found.hasWords ? (options.sort ?? 'relevance') : 'modified';
  const modifiedAt = (id: string): number => scope.pages.get(id)?.modifiedAt ?? 0;
  const { items, next, isPastRanked } = hitWindowOf(found, { sort, modifiedAt }, window);

  const { total, totalWhole } = found;
  const { untranscribedInkPages } = scope.coverage;
  const freshness = withNotes(
    scope.freshness,
    !found.hasWords && !listsAll && 'The query holds no word to look for.',
    tagged?.size === 0 && `No page has that tag. In use: ${tagsInUse(scope).join(', ') || 'none'}.`,
    linking?.size === 0 && 'No page searched links to that page.',
    ...(exact ? aboutExactMatching(query, found) : aboutMatching(query, found)),
    isPastRanked && sort === 'relevance' && `Past the best ${RANKED_HITS}, hits come newest first.`,
    totalWhole === 0 && options.titleOnly && 'Only titles were searched.',
    totalWhole === 0 &&
      !options.titleOnly &&
      untranscribedInkPages > 0 &&
      `Handwriting on ${counted(untranscribedInkPages, 'page')} has no transcript to search; list_recent_pages with untranscribed finds them.`,
  );
  return {
    items: items.map((hit) => ({ ...shapedRowOf(scope.locate(hit.id), options), ...found.evidenceFor(hit) })),
    next,
    total,
    totalWhole,
    coverage: scope.coverage,
    freshness,
  };
}

const placesByDirectory = new WeakMap<Directory, Places>();

function placesIn(directory: Directory): Places {
  const places =
    placesByDirectory.get(directory) ??
    new Places(directory.sections.map((section) => ({ id: section.id, path: directory.pathOf(section) })));
  placesByDirectory.set(directory, places);
  return places;
}

function dateFilters(scope: SearchScope, options: SearchOptions): ((id: string) => boolean)[] {
  const between = (first: number | undefined, last: number | undefined, timeOf: (id: string) => number) =>
    (first ?? last) === undefined
      ? []
      : [
          (id: string) => {
            const time = timeOf(id);
            return time >= (first ?? -Infinity) && time <= (last ?? Infinity);
          },
        ];
  return [
    ...between(options.since, options.until, (id) => scope.pages.get(id)!.modifiedAt),
    ...between(options.createdSince, options.createdUntil, (id) =>
      Date.parse(scope.locate(id).page.createdDateTime ?? ''),
    ),
  ];
}

function aboutMatching(query: string, { total, totalWhole, absent, mended }: SearchResult): Remark[] {
  const readings = mended.map(
    ({ typed, mendedTo }) => `${typed} (read as ${mendedTo.slice(0, 3).join(' or ')})`,
  );
  return [
    absent.length > 0 && `In this or any other form, no page searched has: ${absent.join(', ')}.`,
    mended.length > 0 && `These are near matches for what no page searched has: ${readings.join(', ')}.`,
    total > 0 && totalWhole === 0 && 'No hit has every word; missingWords says what each lacks.',
    total === 0 &&
      absent.length === 0 &&
      /["“„«「]|(?:^|\s)-\S/.test(query) &&
      'Every quoted phrase must occur, and no word after a minus may.',
    /\s(AND|NOT)\s/.test(query) &&
      'There are no operators such as AND and NOT: quote a word to require it, or put a minus before it.',
  ];
}

function aboutExactMatching(query: string, { total, hasWords, absent, loosened }: SearchResult): Remark[] {
  const isSeveralWords = hasWords && /\S[\s,;]+\S/.test(query);
  const whyNothing =
    absent.length > 0
      ? `Every word must occur, and no page searched has: ${absent.join(', ')}.`
      : isSeveralWords && 'Each word occurs, but no page searched has them all; try fewer.';
  return [
    loosened.length > 0 &&
      `Nothing matches exactly, so these are near matches (a prefix, one typo or the parts) for: ${loosened.join(', ')}.`,
    total === 0 && whyNothing,
    /\s(AND|OR|NOT)\s|\s-\p{L}/u.test(query) &&
      'There are no operators with exact: what follows a minus, and AND, OR and NOT themselves, were searched as words.',
  ];
}

function pagesTagged({ index, pages }: SearchScope, tag: string): Set<string> {
  const tagged = index.lists
    .tags()
    .filter(({ tags }) => tags.some((name) => plainTag(name) === plainTag(tag)));
  return new Set(tagged.map(({ pageId }) => pageId).filter((id) => pages.get(id)?.searchable));
}

function tagsInUse({ index, pages }: SearchScope): string[] {
  return [
    ...new Set(index.lists.tags().flatMap(({ pageId, tags }) => (pages.has(pageId) ? tags : []))),
  ].sort();
}
