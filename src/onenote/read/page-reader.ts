import { grow, overlap, type Box } from '../../core/box.ts';
import { isoTime } from '../../core/clock.ts';
import { isFailure } from '../../core/failure.ts';
import type { Picture } from '../../core/picture.ts';
import { textPart } from '../../core/text-parts.ts';
import type { Root } from '../../model/model.ts';
import { isVersionOf } from '../../model/transcript.ts';
import { MARGIN } from '../../ink/layout.ts';
import type { InkSummary } from '../../ink/summary.ts';
import type { Transcripts } from '../../user-data/transcripts.ts';
import type { PageFormat, Resource } from '../../page/render.ts';
import type { DrawnTiles, Tile, Workers } from '../../workers/workers.ts';
import { counted } from '../../core/notes.ts';
import { current, withNotes, type Fresh } from '../../mirror/index.ts';
import { isPageId, lookUp } from '../lookup/lookup.ts';
import type { LoadedPage, PageCursor, PageLoader } from './page-loader.ts';
import { addressOf, rowOf, type PageRow } from '../../model/places.ts';
import type { Sources } from '../sources/sources.ts';

/** Where the text and the tiles go on; null for one that has ended. */
export type ReadingPosition = PageCursor & { character: number | null; tile: number | null };

export interface ShownTranscript {
  text: string;
  savedAt: string;
  /** The ink has changed since. */
  outOfDate: boolean;
  note: string;
}

export interface Ink {
  version: string;
  strokes: number;
  tileCount: number;
  tiles: Tile[];
  recognisedWords: string[];
  transcript: ShownTranscript | null;
}

export type PagePart = Fresh<{
  row: PageRow;
  content: string;
  contentTruncated: boolean;
  resources: Resource[];
  ink: Ink | null;
  pictures: Picture[];
  checkedAt: string;
  next: ReadingPosition | null;
}>;

export type PageStart = Fresh<{
  row: PageRow;
  content: string;
  contentTruncated: boolean;
  resourceCount: number;
}>;

interface Dependencies {
  sources: Sources;
  loader: PageLoader;
  workers: Workers;
  transcripts: Pick<Transcripts, 'find'>;
}

const NOT_DRAWN: DrawnTiles = {
  strokes: 0,
  tileCount: 0,
  tiles: [],
  pictures: [],
  nextTile: null,
  approximate: false,
  note: null,
};

const covers = ({ left, top, width, height }: Tile, area: Box): boolean =>
  overlap(grow({ left, top, right: left + width, bottom: top + height }, -MARGIN), area);

/** One page's text and handwriting. */
export class PageReader {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  /** One reply's worth of text and of tiles. */
  async part(
    reference: string,
    options: {
      root: Root | undefined;
      format: PageFormat;
      from: ReadingPosition | undefined;
      isLive: boolean;
    },
  ): Promise<PagePart> {
    const { sources, loader, workers } = this.#dependencies;
    const { root, format, from } = options;
    const loaded = from
      ? await loader.resume(await sources.open(), from)
      : await loader.load(await sources.open(), reference, root, options.isLive);
    const { character = 0, tile = 1 } = from ?? {};

    const [rendered, summary] = await Promise.all([
      workers.renderPage(loaded.content.html, format),
      workers.summarizeInk(loaded.content.inkml),
    ]);
    const text = character === null ? { text: '', next: null } : textPart(rendered.content, character);
    const [drawn, reading] = summary
      ? await Promise.all([this.#draw(loaded, tile), this.#transcript(loaded, summary)])
      : [NOT_DRAWN];

    const { root: pageRoot, id: pageId } = addressOf(loaded.located);
    const hasMore = text.next !== null || drawn.nextTile !== null;
    const invitation = drawn.tiles.length > 0 && reading?.isWanted && drawn.nextTile === null;
    return {
      row: rowOf(loaded.located),
      content: text.text,
      contentTruncated: text.next !== null,
      resources: rendered.resources,
      ink: summary && {
        version: summary.version,
        strokes: summary.strokes,
        tileCount: drawn.tileCount,
        tiles: drawn.tiles,
        recognisedWords: summary.words,
        transcript: reading?.transcript ?? null,
      },
      pictures: drawn.pictures,
      checkedAt: isoTime(loaded.checkedAt),
      next: hasMore
        ? { root: pageRoot, pageId, hash: loaded.hash, character: text.next, tile: drawn.nextTile }
        : null,
      freshness: withNotes(
        loaded.freshness,
        drawn.note,
        drawn.tiles.some((shown) => rendered.areas.some((area) => covers(shown, area))) &&
          'The images show ink alone. Some of it may mark typed text or pictures under it; format "html" gives their positions.',
        drawn.nextTile !== null &&
          `${counted(drawn.tileCount - drawn.nextTile + 1, 'more tile')} of handwriting: pass nextCursor.`,
        reading?.trouble,
        invitation &&
          'If you can read the handwriting, pass all of it to save_transcript with ink.version, so that it can be searched.',
      ),
    };
  }

  /** The page's beginning, for a client that takes no images or cursors. */
  async start(
    reference: string,
    options: { root: Root | undefined; format: PageFormat; characters: number },
  ): Promise<PageStart & { transcript: ShownTranscript | null }> {
    const { sources, loader, workers } = this.#dependencies;
    const loaded = await loader.load(await sources.open(), reference, options.root);
    const [rendered, summary] = await Promise.all([
      workers.renderPage(loaded.content.html, options.format),
      workers.summarizeInk(loaded.content.inkml),
    ]);
    const reading = summary && (await this.#transcript(loaded, summary));
    const contentTruncated = rendered.content.length > options.characters;
    return {
      row: rowOf(loaded.located),
      content: rendered.content.slice(0, options.characters).replace(/\p{Cs}$/u, ''),
      contentTruncated,
      resourceCount: rendered.resources.length,
      transcript: reading?.transcript ?? null,
      freshness: withNotes(
        loaded.freshness,
        contentTruncated &&
          `Only the first ${options.characters} of ${rendered.content.length} characters are shown.`,
        summary &&
          `The page has handwriting (${counted(summary.strokes, 'stroke')}), which this connector cannot show.`,
        reading?.trouble,
      ),
    };
  }

  async preview(
    reference: string,
    root: Root | undefined,
  ): Promise<Fresh<{ previewText: string | null; hasPreviewImage: boolean }>> {
    const context = await this.#dependencies.sources.open();
    const address =
      isPageId(reference) && !context.mirror?.page(reference)
        ? { root: root ?? 'me', id: reference }
        : addressOf(await lookUp(context, root, (lookup) => lookup.page(reference)));
    return { ...(await context.reader.preview(address)), freshness: current() };
  }

  /** Ink that cannot be drawn does not cost the reader the text. */
  async #draw({ content }: LoadedPage, firstTile: number | null): Promise<DrawnTiles> {
    const { workers } = this.#dependencies;
    const inkml = content.inkml ?? '';
    try {
      if (firstTile === null)
        return { ...NOT_DRAWN, tileCount: await workers.countTiles({ html: null, inkml }, 'ink') };
      return await workers.drawInk(inkml, firstTile);
    } catch (error) {
      if (!isFailure(error)) throw error;
      return { ...NOT_DRAWN, note: `The handwriting is not shown. ${error.message}` };
    }
  }

  async #transcript(
    { located }: LoadedPage,
    ink: InkSummary,
  ): Promise<{ transcript: ShownTranscript | null; isWanted: boolean; trouble?: string }> {
    try {
      const found = await this.#dependencies.transcripts.find(located.page.id, ink);
      if (!found) return { transcript: null, isWanted: true };
      const outOfDate = !isVersionOf(ink, found.inkVersion);
      const note = `A model's reading of the handwriting, not typed by the author.${outOfDate ? ' It is out of date: the ink has changed since.' : ''}`;
      return {
        transcript: { text: found.text, savedAt: found.savedAt, outOfDate, note },
        isWanted: outOfDate,
      };
    } catch (error) {
      if (!isFailure(error)) throw error;
      return {
        transcript: null,
        isWanted: false,
        trouble: `A transcript may exist, but could not be read. ${error.what}`,
      };
    }
  }
}
