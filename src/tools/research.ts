/** The two tools that ChatGPT's deep research asks for. Their names, arguments and results are its contract. */
import { z } from 'zod';
import { counted, joinNotes } from '../core/notes.ts';
import { defineTool, type Tool } from '../mcp/tool.ts';
import type { Coverage, Freshness } from '../mirror/index.ts';
import type { PageRow } from '../model/places.ts';
import type { ReaderServices } from '../onenote/open.ts';
import { requiredText } from './shapes.ts';

const MOST_RESULTS = 10;
/** There is no cursor, so a page gets more room than one part has elsewhere. */
const MOST_CHARACTERS = 100_000;

/** A search's result has no field for a note, so its limits come as one more row. Without a url, that is never cited. */
const NOTICE = { id: 'search-notice', url: '' };

const Reference = z.object({ id: z.string(), title: z.string(), url: z.string() });

/** A page on a disk has no web link, and a result is cited only if it has a url. */
function referenceTo({ id, title, webUrl, sectionName }: PageRow): z.infer<typeof Reference> {
  const encoded = (name: string | null) => encodeURIComponent((name ?? '').toWellFormed());
  const url = webUrl ?? `onenote:${encoded(sectionName)}.one#${encoded(title)}`;
  return { id, title: title || 'Untitled page', url };
}

function limitsOf(coverage: Coverage, { source, mirroredAt }: Freshness): string | null {
  const { notebooksSearched, notebooksInAccount, sectionsSearched, sectionsFound, attachmentsUnread } =
    coverage;
  const searched = [
    `${notebooksSearched} of ${counted(notebooksInAccount, 'notebook')}`,
    `${sectionsSearched} of ${counted(sectionsFound, 'section')} in them`,
    `the text of ${coverage.pagesIndexed} of ${counted(coverage.pagesKnown, 'known page')}`,
  ];
  return joinNotes(
    !coverage.complete && `This search was incomplete, so more may exist. It covered ${searched.join(', ')}.`,
    !coverage.complete &&
      attachmentsUnread > 0 &&
      `It left out ${counted(attachmentsUnread, 'attached file')}.`,
    source !== 'onenote' && `It used a copy of the notes, and may lack changes made since ${mirroredAt}.`,
  );
}

const search = defineTool({
  name: 'search',
  title: 'Search OneNote',
  description: `Searches the user's OneNote and returns the ${MOST_RESULTS} best pages; read them with fetch. It matches words, not meaning, so try other phrasings too. A result may have only some of the words. Handwriting is searched only if it has been transcribed or recognised. If the search was incomplete or may be out of date, a last result with the id ${NOTICE.id} says so: tell the user.`,
  effect: 'read',
  input: z.strictObject({
    query: z.string().trim().max(500).describe('Words or a whole question. A "quoted phrase" must occur.'),
  }),
  output: z.object({ results: z.array(Reference) }),
  async run({ query }, { queries }: ReaderServices) {
    if (!query) return { results: [] };
    const { items, coverage, freshness } = await queries.search(
      query,
      {},
      { size: MOST_RESULTS, after: undefined },
    );
    const limits = limitsOf(coverage, freshness);
    const notices = limits ? [{ ...NOTICE, title: `Notice, not a page: ${limits}` }] : [];
    return { results: [...items.map(referenceTo), ...notices] };
  },
});

const fetch = defineTool({
  name: 'fetch',
  title: 'Read a OneNote page',
  description:
    'Reads a page that search found, as Markdown, with the transcript of its handwriting if there is one. Pictures and attached files are named but not shown. A last note in the text says what is left out or may be out of date.',
  effect: 'read',
  priority: true,
  input: z.strictObject({ id: requiredText.describe("A search result's id.") }),
  output: Reference.extend({
    text: z.string(),
    metadata: z
      .object({
        notebook: z.string().optional(),
        section: z.string().optional(),
        created: z.string().optional(),
        modified: z.string().optional(),
        truncated: z.boolean().describe(`The page is cut after ${MOST_CHARACTERS} characters.`),
        copiedAt: z.string().optional().describe('Set if this is a copy that may be behind.'),
        note: z.string().optional(),
      })
      .optional(),
  }),
  async run({ id }, { pageReader }: ReaderServices) {
    if (id === NOTICE.id) {
      const text =
        "This is not a page. Its title in the search's results says what that search may have missed.";
      return { ...NOTICE, title: 'Notice, not a page', text };
    }
    const page = await pageReader.start(id, {
      root: undefined,
      format: 'markdown',
      characters: MOST_CHARACTERS,
    });
    const { row, freshness } = page;
    const handwriting = page.transcript ?? page.recognised;
    const note = joinNotes(
      freshness.note,
      freshness.mirroredAt && `This is a copy from ${freshness.mirroredAt}.`,
      page.resourceCount > 0 &&
        'Its pictures and attached files are not included, and a search may have matched in them.',
    );
    const parts = [
      page.content,
      handwriting && `[${handwriting.note}]\n${handwriting.text}`,
      note && `[Note: ${note}]`,
    ];
    return {
      ...referenceTo(row),
      text: parts.filter(Boolean).join('\n\n'),
      metadata: {
        notebook: row.notebookName ?? undefined,
        section: row.sectionName ?? undefined,
        created: row.createdDateTime ?? undefined,
        modified: row.lastModifiedDateTime ?? undefined,
        truncated: page.contentTruncated,
        copiedAt: freshness.mirroredAt ?? undefined,
        note: note ?? undefined,
      },
    };
  },
});

export const researchTools: Tool<ReaderServices>[] = [search, fetch].map((tool) => ({
  ...tool,
  listsOutput: true,
}));
