import type { Box } from '../../core/box.ts';
import { isoTime } from '../../core/clock.ts';
import { limits } from '../../core/limits.ts';
import type { Picture } from '../../core/picture.ts';
import { startOf, textPart } from '../../core/text-parts.ts';
import { extraPictureTexts, parseFilePageKey, recognisedInk } from '../../model/file-reading.ts';
import type { Root } from '../../model/model.ts';
import type { PageFormat, Resource } from '../../page/render.ts';
import type { DrawnTiles, Tile } from '../../workers/workers.ts';
import { counted } from '../../core/notes.ts';
import { current, withNotes, type Fresh } from '../../mirror/index.ts';
import { isPageId, lookUp } from '../lookup/lookup.ts';
import type { LoadedPage, PageCursor } from './page-loader.ts';
import { addressOf, rowOf, type PageRow } from '../../model/places.ts';
import type { ReadDependencies } from './dependencies.ts';
import { moreTiles, NOT_DRAWN, PageDrawer } from './page-drawer.ts';
import { transcriptToShow, type ShownTranscript } from './shown-transcript.ts';

/** Where the text and the tiles go on; null for one that has ended. */
export type ReadingPosition = PageCursor & { character: number | null; tile: number | null };

interface Ink {
  version: string;
  strokes: number;
  tileCount: number;
  tiles: Tile[];
  recognisedWords: string[];
  recognisedNote: string | null;
  transcript: ShownTranscript | null;
}

export type PagePart = Fresh<{
  row: PageRow;
  content: string;
  contentTruncated: boolean;
  resources: Resource[];
  pictureText: string | null;
  ink: Ink | null;
  pictures: Picture[];
  checkedAt: string;
  next: ReadingPosition | null;
}>;

export type ViewPosition = PageCursor & { tile: number };

export type PageView = Fresh<
  Pick<DrawnTiles, 'tiles' | 'tileCount' | 'approximate' | 'pictures'> & {
    row: PageRow;
    next: ViewPosition | null;
  }
>;

export type PageStart = Fresh<{
  row: PageRow;
  content: string;
  contentTruncated: boolean;
  resourceCount: number;
}>;

/** As long as Graph's previews. */
const PREVIEW_CHARACTERS = 300;

function cursorFor({ located, hash }: LoadedPage): PageCursor {
  const { root, id } = addressOf(located);
  return { root, pageId: id, hash };
}

/** One page's text and handwriting. */
export class PageReader {
  readonly #dependencies: ReadDependencies;
  readonly #drawer: PageDrawer;

  constructor(dependencies: ReadDependencies) {
    this.#dependencies = dependencies;
    this.#drawer = new PageDrawer(dependencies.workers);
  }

  /** One reply's worth of text and of tiles. */
  async part(
    reference: string,
    options: {
      root: Root | undefined;
      format: PageFormat;
      from: ReadingPosition | undefined;
      isLive: boolean;
      images: boolean;
    },
  ): Promise<PagePart> {
    const { sources, loader, workers } = this.#dependencies;
    const { root, format, from } = options;
    const context = await sources.open();
    const loaded = from
      ? await loader.resume(context, from)
      : await loader.load(context, reference, root, options.isLive);
    const { character = 0, tile = options.images ? 1 : null } = from ?? {};

    const [rendered, summary] = await Promise.all([
      workers.renderPage(loaded.content.html, format),
      workers.summarizeInk(loaded.content.inkml),
    ]);
    const text = character === null ? { text: '', next: null } : textPart(rendered.content, character);
    const [drawn, reading] = summary
      ? await Promise.all([
          this.#drawer.drawInk(context, loaded, { firstTile: tile, isInkAlone: !rendered.hasContent }),
          transcriptToShow(this.#dependencies.transcripts, loaded, summary),
        ])
      : [NOT_DRAWN];

    const recognised = summary && recognisedInk(loaded.content, summary);
    const pictureTexts =
      rendered.resources.length > 0 && !from ? extraPictureTexts(loaded.content, loaded.content.html) : [];
    const hasMore = text.next !== null || drawn.nextTile !== null;
    const asksForTranscript = drawn.tiles.length > 0 && reading?.isWanted && drawn.nextTile === null;
    return {
      row: rowOf(loaded.located),
      content: text.text,
      contentTruncated: text.next !== null,
      resources: rendered.resources,
      pictureText: startOf(pictureTexts.join('\n\n'), limits.textPartCharacters) || null,
      ink: summary && {
        version: summary.version,
        strokes: summary.strokes,
        tileCount: drawn.tileCount,
        tiles: drawn.tiles,
        recognisedWords: recognised?.words ?? [],
        recognisedNote: recognised?.note ?? null,
        transcript: reading?.transcript ?? null,
      },
      pictures: drawn.pictures,
      checkedAt: isoTime(loaded.checkedAt),
      next: hasMore ? { ...cursorFor(loaded), character: text.next, tile: drawn.nextTile } : null,
      freshness: withNotes(
        loaded.freshness,
        ...(loaded.content.fromFile?.warnings ?? []),
        drawn.note,
        moreTiles(drawn),
        summary && !options.images && 'The handwriting is not drawn, because images is false.',
        reading?.trouble,
        asksForTranscript &&
          'If you can read the handwriting, pass all of it to save_transcript with ink.version, so that it can be searched.',
      ),
    };
  }

  /** One reply's worth of tiles of all that is on the page, or one tile of a region. */
  async view(
    reference: string,
    options: { root: Root | undefined; region: Box | undefined; from: ViewPosition | undefined },
  ): Promise<PageView> {
    const { sources, loader } = this.#dependencies;
    const { root, region, from } = options;
    const context = await sources.open();
    const loaded = from ? await loader.resume(context, from) : await loader.load(context, reference, root);
    const drawn = await this.#drawer.draw(context, loaded, region ?? 'page', from?.tile ?? 1);
    const { tiles, tileCount, approximate, pictures, nextTile } = drawn;
    return {
      row: rowOf(loaded.located),
      tiles,
      tileCount,
      approximate,
      pictures,
      next: nextTile === null ? null : { ...cursorFor(loaded), tile: nextTile },
      freshness: withNotes(loaded.freshness, drawn.note, moreTiles(drawn)),
    };
  }

  /** The page's beginning, for a client that takes no images or cursors. */
  async start(
    reference: string,
    options: { root: Root | undefined; format: PageFormat; characters: number },
  ): Promise<
    PageStart & { transcript: ShownTranscript | null; recognised: { text: string; note: string } | null }
  > {
    const { sources, loader, workers } = this.#dependencies;
    const loaded = await loader.load(await sources.open(), reference, options.root);
    const [rendered, summary] = await Promise.all([
      workers.renderPage(loaded.content.html, options.format),
      workers.summarizeInk(loaded.content.inkml),
    ]);
    const reading = summary && (await transcriptToShow(this.#dependencies.transcripts, loaded, summary));
    const recognised = summary && recognisedInk(loaded.content, summary);
    const contentTruncated = rendered.content.length > options.characters;
    return {
      row: rowOf(loaded.located),
      content: startOf(rendered.content, options.characters),
      contentTruncated,
      resourceCount: rendered.resources.length,
      transcript: reading?.transcript ?? null,
      recognised: recognised?.note ? { text: recognised.text, note: recognised.note } : null,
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
    const { sources, loader, workers } = this.#dependencies;
    const context = await sources.open();
    if (context.mirror?.isOnDisk) {
      const { content, freshness } = await loader.load(context, reference, root);
      const { content: text, resources } = await workers.renderPage(content.html, 'text');
      const previewText = startOf(text, PREVIEW_CHARACTERS);
      return { previewText, hasPreviewImage: resources.some(({ kind }) => kind === 'image'), freshness };
    }
    const isUnknownId =
      isPageId(reference) && !parseFilePageKey(reference) && !context.mirror?.page(reference);
    const address = isUnknownId
      ? { root: root ?? 'me', id: reference }
      : addressOf(
          await context.pages.listed(await lookUp(context, root, (lookup) => lookup.page(reference))),
        );
    return { ...(await context.reader.preview(address)), freshness: current() };
  }
}
