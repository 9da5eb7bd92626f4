import { z } from 'zod';
import type { Paging } from '../../mcp/tool.ts';
import type { Answer } from '../../onenote/query/queries.ts';
import type { Freshness } from '../../mirror/index.ts';
import type { Windowed } from '../../onenote/window.ts';
import { MATCH_LOCATIONS } from '../../search/fields.ts';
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

const BriefRow = PageRow.pick({ id: true, title: true, lastModifiedDateTime: true }).extend({
  path: z.string(),
});

/** A page row, or with `brief` a short one, and what a tool adds to either. */
const eitherRowWith = <Added extends z.ZodRawShape>(added: Added) =>
  z.union([PageRow.extend(added), BriefRow.extend(added)]);

export const ListedRow = eitherRowWith({
  preview: text.optional().describe('With preview. Null if the mirror has not read the page.'),
});

const evidence = {
  snippet: z.string(),
  matchedIn: z.array(z.enum(MATCH_LOCATIONS)),
  match: z.enum(['whole', 'partial']).describe('Whole: it has every word, in some form.'),
  missingWords: z.array(z.string()),
  attachments: z
    .array(z.object({ name: z.string(), resourceId: z.string() }))
    .describe('The files whose text matched, for get_attachment.'),
};
export const Hit = PageRow.extend(evidence);
export const ShapedHit = eitherRowWith(evidence);
export const totalWhole = z.int().describe('How many of total are whole hits.');

export const freshness = {
  source: z.enum(['onenote', 'mirror', 'best-available', 'file']),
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
  attachmentsUnread: z.int(),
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

export function paged<Row, Position>(
  result: Windowed<Row, Position> & { freshness: Freshness },
  paging: Paging<Position>,
): Paged<Row> {
  return { ...listed(result.items, result.freshness), nextCursor: paging.cursorAt(result.next) };
}

export function answered<Row, Position>(
  answer: Windowed<Row, Position> & Omit<Answer<Row>, 'next'>,
  paging: Paging<Position>,
): Paged<Row> & Pick<Answer<Row>, 'total' | 'coverage'> {
  return { ...paged(answer, paging), total: answer.total, coverage: answer.coverage };
}
