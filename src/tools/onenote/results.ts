import { z } from 'zod';
import type { Paging } from '../../mcp/tool.ts';
import type { Answer } from '../../onenote/query/queries.ts';
import type { Freshness } from '../../mirror/index.ts';
import type { SortKey, Windowed } from '../../onenote/window.ts';
import { FIELDS } from '../../search/page-index.ts';
import { listOf, nextCursor, note } from '../shapes.ts';

export const text = z.string().nullable();
export const dates = { createdDateTime: text, lastModifiedDateTime: text };
export const container = z.string().describe('"me", "site:ID" or "group:ID".');
export const matchedBy = z
  .enum(['exact', 'without-prefix', 'substring'])
  .describe('The loosest match that a name needed.');

export const PageRow = z.object({
  id: z.string(),
  title: z.string(),
  sectionId: text,
  sectionName: text,
  notebookId: text,
  notebookName: text,
  level: z.number().nullable(),
  order: z.number().nullable(),
  webUrl: text,
  ...dates,
});

export const Hit = PageRow.extend({ snippet: z.string(), matchedIn: z.array(z.enum(FIELDS)) });

export const freshness = {
  source: z.enum(['onenote', 'mirror', 'best-available']),
  mirroredAt: text.describe('When OneNote was last seen, unless source is "onenote".'),
  note,
};

export const Coverage = z.object({
  complete: z.boolean(),
  notebooksSearched: z.int(),
  notebooksInAccount: z.int(),
  inactiveNotebooks: z.int(),
  sectionsSearched: z.int(),
  sectionsFound: z.int(),
  pagesIndexed: z.int(),
  pagesKnown: z.int(),
  pagesUnconfirmed: z.int(),
  untranscribedInkPages: z.int(),
});

export const Transcript = z
  .object({ text: z.string(), savedAt: z.string(), outOfDate: z.boolean(), note: z.string() })
  .nullable();

export const PageList = listOf(PageRow).extend({ nextCursor, ...freshness });
export const acrossAccount = {
  total: z.int().describe('Over all cursors, within the coverage.'),
  nextCursor,
  coverage: Coverage,
  ...freshness,
};

export function listed<Row>(items: Row[], fresh: Freshness): { count: number; items: Row[] } & Freshness {
  return { count: items.length, items, ...fresh };
}

type Paged<Row> = ReturnType<typeof listed<Row>> & { nextCursor: string | null };

export function paged<Row>(
  result: Windowed<Row> & { freshness: Freshness },
  paging: Paging<SortKey>,
): Paged<Row> {
  return { ...listed(result.items, result.freshness), nextCursor: paging.cursorAt(result.next) };
}

export function answered<Row>(
  answer: Answer<Row>,
  paging: Paging<SortKey>,
): Paged<Row> & Pick<Answer<Row>, 'total' | 'coverage'> {
  return { ...paged(answer, paging), total: answer.total, coverage: answer.coverage };
}
