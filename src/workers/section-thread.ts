import type { SectionLocator } from '../local-files/model.ts';
import { readSectionBytes } from '../local-files/read.ts';
import type { OpenSection, PageResult } from '../section-file/model.ts';
import { openSection } from '../section-file/section.ts';
import { toSentFailure, type SentFailure } from './sent-failure.ts';

/** Small enough to store in one transaction, and to leave the main thread room for tool calls. */
const BATCH_PAGES = 50;
const BATCH_CHARACTERS = 4_000_000;
const BATCH_RESOURCE_BYTES = 16_000_000;

export interface ReadOptions {
  /** Pages at these revisions are not decoded. */
  knownRevisions?: string[];
  /** Only the pages with these GUIDs are decoded. */
  onlyPages?: string[];
  /** Without it, each resource comes with no bytes. */
  withBytes: boolean;
}

export type Request = { handle: number } & (
  | { step: 'open'; source: Uint8Array | SectionLocator; options: ReadOptions }
  | { step: 'next' | 'close' }
);

export type Batch = Omit<OpenSection, 'pages'> & { pages: PageResult[]; isLast: boolean };
export type Reply = { batch: Batch | undefined } | SentFailure;

const open = new Map<number, Generator<Batch, void>>();

/** Holds open section files, and hands their pages over a batch at a time, so that a large one is never copied whole. */
export default async function work(request: Request): Promise<Reply> {
  try {
    if (request.step === 'open') {
      const { source, options } = request;
      const bytes = source instanceof Uint8Array ? source : await readSectionBytes(source);
      open.set(request.handle, batchesOf(openSection(bytes), options));
    }
    const batch =
      request.step === 'close' ? undefined : (open.get(request.handle)?.next().value ?? undefined);
    if (batch?.isLast !== false) open.delete(request.handle);
    return { batch };
  } catch (error) {
    open.delete(request.handle);
    return toSentFailure(error);
  }
}

function* batchesOf(
  section: OpenSection,
  { knownRevisions, onlyPages, withBytes }: ReadOptions,
): Generator<Batch, void> {
  const { guid, packaging } = section;
  const [known, only] = [new Set(knownRevisions), onlyPages && new Set(onlyPages)];
  let [pages, characters, bytes]: [PageResult[], number, number] = [[], 0, 0];
  for (const page of section.pages(
    (head) => known.has(`${head.guid} ${head.revisionId}`) || only?.has(head.guid) === false,
  )) {
    if (pages.length >= BATCH_PAGES || characters > BATCH_CHARACTERS || bytes > BATCH_RESOURCE_BYTES) {
      yield { guid, packaging, pages, isLast: false };
      [pages, characters, bytes] = [[], 0, 0];
    }
    if (page.state !== 'read') {
      pages.push(page);
      continue;
    }
    // A resource is a view of the file, and posting a view posts all that it views.
    const resources = page.resources.map((each) => ({
      ...each,
      bytes: new Uint8Array(withBytes ? each.bytes : []),
    }));
    pages.push({ ...page, resources });
    characters += page.content.html.length + (page.content.inkml?.length ?? 0);
    bytes += resources.reduce((sum, each) => sum + each.bytes.length, 0);
  }
  yield { guid, packaging, pages, isLast: true };
}
