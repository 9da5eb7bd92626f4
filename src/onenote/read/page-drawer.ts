import { LRUCache } from 'lru-cache';
import { isFailure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';
import { counted, type Remark } from '../../core/notes.ts';
import type { DrawnTiles, FetchPicture, View, Workers } from '../../workers/workers.ts';
import type { ReadContext } from '../sources/sources.ts';
import type { LoadedPage } from './page-loader.ts';

export const NOT_DRAWN: DrawnTiles = {
  strokes: 0,
  tileCount: 0,
  tiles: [],
  pictures: [],
  nextTile: null,
  approximate: false,
  note: null,
};

export const moreTiles = ({ tileCount, nextTile }: DrawnTiles): Remark =>
  nextTile !== null && `${counted(tileCount - nextTile + 1, 'more tile')}: pass nextCursor.`;

/** Draws a loaded page, fetching the pictures that lie under its tiles. */
export class PageDrawer {
  readonly #workers: Workers;
  /** Stands in for the mirror's cache where there is none, so that a closer look at a slide costs no request. */
  readonly #recentPictures = new LRUCache<string, Uint8Array>({
    maxSize: 32 * MB,
    sizeCalculation: ({ length }) => length + 1,
  });

  constructor(workers: Workers) {
    this.#workers = workers;
  }

  draw(context: ReadContext, loaded: LoadedPage, view: View, firstTile: number): Promise<DrawnTiles> {
    return this.#workers.drawPage(loaded.content, view, firstTile, this.#picturesOf(context, loaded));
  }

  /** Without a `firstTile` it only counts. Ink that cannot be drawn gives a note, so that the page's text still comes. */
  async drawInk(
    context: ReadContext,
    loaded: LoadedPage,
    { firstTile, isInkAlone }: { firstTile: number | null; isInkAlone: boolean },
  ): Promise<DrawnTiles> {
    // A page with only ink is drawn without loading the fonts and the text layout.
    const page = { html: isInkAlone ? null : loaded.content.html, inkml: loaded.content.inkml };
    try {
      if (firstTile === null) return { ...NOT_DRAWN, tileCount: await this.#workers.countTiles(page, 'ink') };
      return await this.#workers.drawPage(page, 'ink', firstTile, this.#picturesOf(context, loaded));
    } catch (error) {
      if (!isFailure(error)) throw error;
      return { ...NOT_DRAWN, note: `The handwriting is not shown. ${error.message}` };
    }
  }

  #picturesOf({ pages, mirror }: ReadContext, { located }: LoadedPage): FetchPicture {
    return async (id) => {
      const bytes = this.#recentPictures.get(id) ?? (await pages.resource(located, id));
      if (!mirror) this.#recentPictures.set(id, bytes);
      return bytes;
    };
  }
}
