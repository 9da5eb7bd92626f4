import { DatabaseSync } from 'node:sqlite';
import { PageIndex } from '../../src/search/page-index.ts';
import { Places } from '../../src/search/places.ts';
import { search } from '../../src/search/search.ts';

export const contentOf = (text: string, attachments = []) => ({
  digest: { title: '', text, tags: [], attachments, links: [], pageLinks: [], pictureText: '', todos: [] },
  ink: null,
});

/** Each page's id is its position in `texts`. */
export function indexOf(texts: string[]) {
  const index = new PageIndex(new DatabaseSync(':memory:'));
  for (const [id, text] of texts.entries()) index.setContent(String(id), contentOf(text));
  return index;
}

/** The search's result, with its hits in order and their evidence. */
export function hitsOf(index: PageIndex, query: string, more = {}) {
  const request = {
    phrasings: [query],
    exact: false,
    listsAll: false,
    reach: () => 'all' as const,
    places: new Places([]),
  };
  const found = search(index, { ...request, ...more });
  const hits = found.best(found.total);
  return { ...found, hits: hits.map((hit) => ({ ...hit, ...found.evidenceFor(hit) })) };
}
