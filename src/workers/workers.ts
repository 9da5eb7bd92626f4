import { LRUCache } from 'lru-cache';
import { drawReply, type FetchPicture, type Painter } from '../compose/draw.ts';
import type { PagePlan, PageSource, View } from '../compose/plan.ts';
import type { DrawnTiles, Tile } from '../compose/reply.ts';
import type { Box } from '../core/box.ts';
import { SECOND, type Clock } from '../core/clock.ts';
import { timeLeft, withDeadline } from '../core/deadline.ts';
import { MB } from '../core/limits.ts';
import { sha256 } from '../core/signing.ts';
import { typeOfFile } from '../documents/file-type.ts';
import type { DocumentFile, DocumentReading, DrawnPages, ReadOptions, Span } from '../documents/types.ts';
import type { InkExtent } from '../ink/extent.ts';
import type { InkSummary } from '../ink/summary.ts';
import type { LineChanges } from '../page/diff.ts';
import type { PageDigest } from '../page/digest.ts';
import type { PageFormat, RenderedPage, Resource } from '../page/render.ts';
import type { Body } from '../page/write/body.ts';
import type { NewPage } from '../page/write/create.ts';
import type { NewFile } from '../page/write/media.ts';
import type { Differences, Verdict } from '../page/write/outcome.ts';
import type { PageChange, PageToChange, PlanFor } from '../page/write/page-change.ts';
import type { RestoredPage } from '../page/write/restore.ts';
import { Documents } from './documents.ts';
import { UNKNOWN_BYTES } from './memory-estimate.ts';
import { Pool } from './pool.ts';
import { SectionReader } from './section-reader.ts';
import { runTask, type TaskInput, type TaskName, type TaskOutput } from './tasks.ts';

export type { DrawnTiles, FetchPicture, PageSource, Tile, View };

/** Text this short is parsed in a few milliseconds: less than starting a thread would take. */
const INLINE_CHARACTERS = 100_000;
/** Kept back from fetching pictures, so that a slow one does not cost the ink. */
const PAINTING_MS = 10 * SECOND;
const CACHE_BYTES = 48 * MB;
const CACHE_ENTRIES = 64;

const isSmall = ({ html, inkml }: PageSource): boolean =>
  (html?.length ?? 0) + (inkml?.length ?? 0) <= INLINE_CHARACTERS;

/**
 * Converts pages, ink and documents without holding up the main thread. What a later cursor needs is kept here,
 * by content, so it outlives the thread that made it.
 */
export class Workers {
  readonly sections = new SectionReader();
  readonly #clock: Clock;
  readonly documents: Documents;
  readonly #pool: Pool;
  readonly #cache = new LRUCache<string, { output: unknown }>({ max: CACHE_ENTRIES, maxSize: CACHE_BYTES });

  constructor(clock: Clock) {
    this.#clock = clock;
    this.#pool = new Pool(clock);
    this.documents = new Documents(clock, this);
  }

  /** Draws one reply's worth of tiles, from `firstTile` (1 for the first). The view `ink` fails if that is wholly damaged. */
  async drawPage(
    page: PageSource,
    view: View,
    firstTile: number,
    fetchPicture?: FetchPicture,
  ): Promise<DrawnTiles> {
    const painter: Painter = {
      paintTiles: (tiles, points) =>
        this.#pool.run('paintTiles', [tiles, points], isSmall(page) && tiles.length === 1),
      paintOver: (...input) => this.#pool.run('paintOver', input),
      whenMemoryAllows: (work) => this.#pool.reserve(UNKNOWN_BYTES, work),
    };
    const clock = this.#clock;
    const inTime =
      fetchPicture &&
      ((id: string) => withDeadline(clock, timeLeft(clock) - PAINTING_MS, () => fetchPicture(id)));
    // The image library takes a while to load, which it can do while a thread plans the page.
    const [plan] = await Promise.all([
      this.#plan(page, view),
      page.html?.includes('<img') && import('sharp'),
    ]);
    return drawReply(plan, firstTile, painter, inTime);
  }

  /** The ink on white, without what lies under it. */
  drawInk(inkml: string, firstTile: number): Promise<DrawnTiles> {
    return this.drawPage({ html: null, inkml }, 'ink', firstTile);
  }

  async countTiles(page: PageSource, view: View): Promise<number> {
    return (await this.#plan(page, view)).tiles.length;
  }

  async summarizeInk(inkml: string | null): Promise<InkSummary | null> {
    if (inkml === null) return null;
    return this.#parseOnce(inkml, 'summarizeInk', [inkml], (summary) => summary?.words.join().length ?? 0);
  }

  inkExtent(inkml: string): Promise<InkExtent> {
    return this.#parse(inkml, 'inkExtent', [inkml]);
  }

  renderPage(html: string, format: PageFormat): Promise<RenderedPage> {
    return this.#parseOnce(html, 'renderPage', [html, format], ({ content }) => 2 * content.length);
  }

  digestPage(html: string): Promise<PageDigest> {
    return this.#parse(html, 'digestPage', [html]);
  }

  prepareNewPage(title: string, body: Body, files: NewFile[], shown: Resource[] = []): Promise<NewPage> {
    return this.#parse(JSON.stringify(body), 'prepareNewPage', [title, body, files, shown]);
  }

  prepareRestore(html: string, sizes: Record<string, number>, inkBytes: number): Promise<RestoredPage> {
    return this.#parse(html, 'prepareRestore', [html, sizes, inkBytes]);
  }

  checkChange(change: PageChange): Promise<void> {
    return this.#parse(JSON.stringify(change), 'checkChange', [change]);
  }

  planChange<Given extends PageChange>(change: Given, page: PageToChange): Promise<PlanFor<Given>> {
    return this.#parse(JSON.stringify(change) + page.html, 'planChange', [change, page]) as Promise<
      PlanFor<Given>
    >;
  }

  judgeWrite(before: string, planned: string, found: string): Promise<Verdict> {
    return this.#parse(before + planned + found, 'judgeWrite', [before, planned, found]);
  }

  comparePages(html: string, wanted: string): Promise<Differences | null> {
    return this.#parse(html + wanted, 'comparePages', [html, wanted]);
  }

  markdownChanges(before: string | null, after: string | null): Promise<LineChanges> {
    return this.#parse((before ?? '') + (after ?? ''), 'markdownChanges', [before, after]);
  }

  /** `after` must have the element ids of `before`. */
  textMovedUnderInk(before: string, after: string, ink: Box[]): Promise<string[]> {
    return this.#parse(before + after, 'textMovedUnderInk', [before, after, ink]);
  }

  /** Converts anew each time. `documents` remembers. */
  readDocument(file: DocumentFile, options: ReadOptions = {}): Promise<DocumentReading> {
    return this.#convert('readDocument', [file, options]);
  }

  /** The first pages within `pages`, as many as one reply holds. They are encoded here, by the image library's threads. */
  async drawPdfPages(bytes: Uint8Array, pages: Span[]): Promise<DrawnPages> {
    const rendered = await this.#pool.run('drawPdfPages', [bytes, pages]);
    return (await import('../documents/pdf/images.ts')).encodePages(rendered);
  }

  /** The start of a document's words, or null if it has none that can be read. Fails if the file is past a limit. */
  documentText(file: DocumentFile, maxCharacters: number): Promise<string | null> {
    return this.#convert('documentText', [file, maxCharacters]);
  }

  async close(): Promise<void> {
    this.#cache.clear();
    await Promise.all([this.#pool.close(), this.sections.close()]);
  }

  #plan({ html, inkml }: PageSource, view: View): Promise<PagePlan> {
    return this.#remember(
      JSON.stringify(['planPage', html && sha256(html), inkml && sha256(inkml), view]),
      () => this.#pool.run('planPage', [{ html, inkml }, view], isSmall({ html, inkml })),
      ({ points, tiles }) =>
        tiles.reduce(
          (sum, { strokes, shapes }) => sum + 64 * strokes.length + 300 * shapes.length,
          points.byteLength,
        ),
    );
  }

  async #convert<Name extends 'readDocument' | 'documentText'>(
    name: Name,
    input: TaskInput<Name>,
  ): Promise<TaskOutput<Name>> {
    const [file] = input;
    const type = await typeOfFile(file);
    // Plain text is decoded sooner than it is copied to a thread and back.
    if (type === 'text') return this.#pool.reserve(2 * file.bytes.length, () => runTask(name, input));
    // The image library has threads of its own, and must not be unloaded along with one of ours.
    if (type === 'picture') return this.#pool.reserve(UNKNOWN_BYTES, () => runTask(name, input));
    return this.#pool.run(name, input);
  }

  #parse<Name extends TaskName>(
    source: string,
    name: Name,
    input: TaskInput<Name>,
  ): Promise<TaskOutput<Name>> {
    return source.length <= INLINE_CHARACTERS ? runTask(name, input) : this.#pool.run(name, input);
  }

  #parseOnce<Name extends TaskName>(
    source: string,
    name: Name,
    input: TaskInput<Name>,
    bytesOf: (output: TaskOutput<Name>) => number,
  ): Promise<TaskOutput<Name>> {
    const key = JSON.stringify([name, sha256(source), input.slice(1)]);
    return this.#remember(key, () => this.#parse(source, name, input), bytesOf);
  }

  async #remember<T>(key: string, make: () => Promise<T>, bytesOf: (output: T) => number): Promise<T> {
    const cached = this.#cache.get(key);
    if (cached) return cached.output as T;
    const output = await make();
    // The largest outputs are the most expensive to make again, so none counts as too large to keep.
    this.#cache.set(key, { output }, { size: Math.min(bytesOf(output) + 1, CACHE_BYTES * 0.75) });
    return output;
  }
}
