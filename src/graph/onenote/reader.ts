import { z } from 'zod';
import { limits } from '../../core/limits.ts';
import type { RequestBudget } from '../limits/request-budget.ts';
import type { Gate } from '../limits/gate.ts';
import { keyIn, pathOf } from '../ids.ts';
import type {
  Address,
  Notebook,
  Operation,
  OperationState,
  Page,
  PageContent,
  PageWithParents,
  RecentNotebook,
  Root,
  Tree,
} from '../../model/model.ts';
import { findNotebook } from './notebook-lookup.ts';
import { explainCode } from './errors.ts';
import { pageContentOf } from './page-content.ts';
import { distinct, Reads, TOP } from '../reads.ts';
import { batchOf, decode, ErrorCode, mediaTypeOf } from '../replies.ts';
import {
  ContainerRow,
  href,
  Links,
  orNull,
  PageRow,
  text,
  toNotebook,
  toPage,
  toPageWithParents,
  type Place,
} from './rows.ts';
import { readLevel, readNotebooks, readNotebookTree, readTree, type TreeOptions } from './tree.ts';

const Pages = batchOf(PageRow);
const RecentNotebooks = batchOf(
  z.object({ displayName: text, lastAccessedTime: text, sourceService: text, links: Links }),
);
const Preview = z.object({ previewText: text, links: orNull(z.object({ previewImageUrl: href })) });
const OperationRow = z.object({
  status: z.string().toLowerCase(),
  resourceId: text,
  resourceLocation: text,
  error: orNull(z.object({ code: ErrorCode })),
});

/** Everything that is read from OneNote. It has no way to write. With a budget it is background work. */
export class OneNoteReader {
  readonly #gate: Gate;
  readonly #reads: Reads;

  constructor(gate: Gate, budget?: RequestBudget) {
    this.#gate = gate;
    this.#reads = new Reads(gate, budget);
  }

  /** Fails only if the notebooks cannot be listed. What fails further down is named in `unreadIds`. */
  tree(root: Root, options: TreeOptions = {}): Promise<Tree> {
    return readTree(this.#reads, root, options);
  }

  notebooks(root: Root): Promise<Notebook[]> {
    return readNotebooks(this.#reads, root);
  }

  async notebook(notebook: Address): Promise<Notebook> {
    return toNotebook(await this.#reads.get(pathOf('notebook', notebook), ContainerRow), notebook.root);
  }

  /** One notebook by plain lists, for when `tree` fails. */
  notebookTree(notebook: Notebook): Promise<Tree> {
    return readNotebookTree(this.#reads, notebook);
  }

  level(place: Place): Promise<Tree> {
    return readLevel(this.#reads, place);
  }

  async recentNotebooks(includePersonal: boolean): Promise<RecentNotebook[]> {
    const path = `/me/onenote/notebooks/getRecentNotebooks(includePersonalNotebooks=${includePersonal})`;
    const { value } = await this.#reads.get(path, RecentNotebooks);
    return value.map(({ links, ...row }) => ({ ...row, webUrl: links.oneNoteWebUrl }));
  }

  notebookFromUrl(url: string): Promise<Notebook> {
    return findNotebook(this.#reads, this.#gate.files, url);
  }

  /** The whole section. */
  async pages(section: Address): Promise<Page[]> {
    return distinct((await Array.fromAsync(this.pageBatches(section))).flat());
  }

  /** The pages of a section that have this title, ignoring case. */
  async pagesTitled(section: Address, title: string): Promise<Page[]> {
    const filter = `tolower(title) eq '${title.toWellFormed().toLowerCase().replaceAll("'", "''")}'`;
    const query = `pagelevel=true&$filter=${encodeURIComponent(filter)}&${TOP}`;
    return (await this.#reads.all(`${pathOf('section', section)}/pages`, query, Pages)).map(toPage);
  }

  /** The pages after the first `skip`. The default order, by last change, would shift under an edit between two batches. */
  async *pageBatches(section: Address, skip = 0): AsyncGenerator<Page[]> {
    const [path, query] = [`${pathOf('section', section)}/pages`, `pagelevel=true&$orderby=order&${TOP}`];
    for await (const rows of this.#reads.batches(path, query, Pages, skip)) yield rows.map(toPage);
  }

  async page(page: Address): Promise<PageWithParents> {
    // The section comes unasked, but perhaps not beside an `$expand` that leaves it out.
    const row = await this.#reads.fallbacks.read(
      'page',
      ['parentSection,parentNotebook', 'parentNotebook'],
      (parents) => this.#reads.get(`${pathOf('page', page)}?pagelevel=true&$expand=${parents}`, PageRow),
    );
    return toPageWithParents(row);
  }

  /** Without ink it is no whole page, and only good for its ids and its ETag. */
  async content(page: Address, { withInk = true } = {}): Promise<PageContent> {
    const path = `${pathOf('page', page)}/content?includeIDs=true${withInk ? '&includeInkML=true' : ''}`;
    const cap = {
      bytes: limits.pageBytes,
      subject: 'The page',
      next: 'Open it in OneNote, or split it there.',
    };
    const reply = await this.#reads.send({ path, cap });
    const eTag = reply.headers.get('etag');
    return { ...pageContentOf(reply), ...(eTag && { eTag }) };
  }

  async preview(page: Address): Promise<{ previewText: string | null; hasPreviewImage: boolean }> {
    const { previewText, links } = await this.#reads.get(`${pathOf('page', page)}/preview`, Preview);
    return { previewText, hasPreviewImage: Boolean(links?.previewImageUrl) };
  }

  async resource(resource: Address): Promise<{ bytes: Uint8Array; mimeType: string | null }> {
    const cap = { bytes: limits.documentBytes, subject: 'The attachment', next: 'Open it in OneNote.' };
    const reply = await this.#reads.send({ path: `${pathOf('resource', resource)}/$value`, cap }, 'download');
    return { bytes: reply.bytes, mimeType: mediaTypeOf(reply) };
  }

  async operation(operation: Operation): Promise<OperationState> {
    const reply = await this.#reads.send({ path: pathOf('operation', operation), beta: operation.beta });
    const { status, resourceId, resourceLocation, error } = decode(reply, OperationRow);
    if (status === 'completed') {
      return { status, pageId: resourceId || (keyIn(resourceLocation ?? '', 'pages') ?? null), error: null };
    }
    if (status !== 'failed') return { status: 'running', pageId: null, error: null };
    const cause =
      explainCode(error?.code)?.[1] ?? `OneNote names no known cause (code ${error?.code ?? 'absent'}).`;
    return { status, pageId: null, error: cause };
  }
}
