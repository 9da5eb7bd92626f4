import type { Concept } from './concepts.ts';
import type { Corpus } from './corpus.ts';
import { FIELDS, type MatchLocation } from './fields.ts';
import { densestPassage, occurrencesOn, type Occurrence } from './passages.ts';
import { snippetAt } from './snippet.ts';
import { startOfWord } from './words.ts';

export interface Evidence {
  snippet: string;
  matchedIn: MatchLocation[];
  match: 'whole' | 'partial';
  missingWords: string[];
  /** The files whose text matched, the best first. */
  attachments: { name: string; resourceId: string }[];
}

/** A field or a file in which something matched. */
interface Source {
  occurrences: Occurrence[];
  /** The position of its first word on the page. */
  start: number;
  text(): string;
  file?: Evidence['attachments'][number];
}

/** About as many words as a snippet shows after its first match. */
const SNIPPET_WORDS = 24;

/** Where a hit matched, and the passage that shows it best. A match in the title or place alone shows how the page begins. */
export function evidenceFor(
  corpus: Corpus,
  page: number,
  { concepts, importances }: { concepts: Concept[]; importances: number[] },
): Evidence {
  const { index, pages } = corpus;
  const id = pages.ids[page]!;
  const all = occurrencesOn(corpus, page, concepts);
  const words = all.filter(({ isWord }) => isWord);
  const byField = Map.groupBy(words.length > 0 ? words : all, ({ position }) =>
    pages.fieldAt(page, position),
  );

  const sources = [...byField].flatMap(([field, occurrences]): Source[] => {
    const start = pages.startOf(page, field);
    if (field === 'title' || field === 'tags') return [];
    if (field === 'attachmentText') return filesWith(corpus, id, occurrences, start);
    return [{ occurrences, start, text: () => index.textOf(id, field) }];
  });
  const passages = sources
    .map((source) => ({
      source,
      ...densestPassage(
        source.occurrences,
        SNIPPET_WORDS,
        (concept, frequency) => importances[concept]! * Math.min(1, frequency),
      ),
    }))
    .sort((a, b) => b.score - a.score);

  const [best] = passages;
  const text =
    best?.source.text() ??
    ((corpus.reach(page) === 'all' && index.textOf(id, 'text')) || index.textOf(id, 'title'));
  const snippet = snippetAt(text, best ? startOfWord(text, best.start - best.source.start) : 0);
  const present = new Set(words.map(({ concept }) => concept));
  const missingWords = concepts.flatMap(({ typed, placed }, concept) =>
    typed === null || present.has(concept) || placed.has(page) ? [] : typed,
  );
  return {
    snippet: best?.source.file ? `[${best.source.file.name}] ${snippet}` : snippet,
    matchedIn: [
      ...FIELDS.filter((field) => byField.has(field)),
      ...(concepts.some(({ placed }) => placed.has(page)) ? ['place' as const] : []),
    ],
    match: missingWords.length === 0 ? 'whole' : 'partial',
    missingWords,
    attachments: passages.flatMap(({ source }) => source.file ?? []),
  };
}

function filesWith({ index }: Corpus, pageId: string, all: Occurrence[], fieldStart: number): Source[] {
  let end = fieldStart;
  return index.readAttachmentsOf(pageId).flatMap(({ name, resourceId, wordCount }) => {
    const start = end;
    end += wordCount;
    const occurrences = all.filter(({ position }) => position >= start && position < end);
    return occurrences.length > 0
      ? { occurrences, start, text: () => index.attachmentText(resourceId), file: { name, resourceId } }
      : [];
  });
}
