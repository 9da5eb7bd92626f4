import { Readable } from 'node:stream';
import { isFailure } from '../core/failure.ts';
import { pictureLimits } from '../core/picture.ts';
import { pixelSize } from '../ink/layout.ts';
import type { FetchedPictures } from './backdrop.ts';
import type { PaintedTile, paintOver, paintTiles } from './paint.ts';
import type { PagePlan, PageTile } from './plan.ts';
import { drawnTiles, tilesFrom, type DrawnTiles } from './reply.ts';
import { isPicture } from './shapes.ts';

/** A picture's bytes. It fails if they cannot be had. */
export type FetchPicture = (resourceId: string) => Promise<Uint8Array>;

/** The caller decides which thread these run on. */
export interface Painter {
  paintTiles: typeof paintTiles;
  paintOver: typeof paintOver;
  /** Runs work that decodes pictures, once there is memory for it. */
  whenMemoryAllows<T>(work: () => Promise<T>): Promise<T>;
}

/** What is set aside for a tile with pictures. In this a slide is sharp and a photograph is good. */
const BYTES_PER_PIXEL = 0.15;
/** Each can cost one of OneNote's 400 requests an hour. */
const PICTURES_PER_REPLY = 24;
const TOO_MANY = `A reply shows at most ${PICTURES_PER_REPLY} pictures; view_page with a region shows the others.`;

const resourcesOf = ({ shapes }: PageTile) =>
  shapes.filter(isPicture).flatMap(({ resourceId }) => resourceId ?? []);

function pixelsOf({ frame }: PageTile): number {
  const { width, height } = pixelSize(frame);
  return width * height;
}

/** Draws one reply's worth of tiles. Which those are is settled before any picture is fetched, so none is fetched in vain. */
export async function drawReply(
  plan: PagePlan,
  firstTile: number,
  painter: Painter,
  fetchPicture?: FetchPicture,
): Promise<DrawnTiles> {
  const candidates = tilesFrom(plan, firstTile);
  const plain = candidates.filter((tile) => resourcesOf(tile).length === 0);
  const plainPainted = plain.length > 0 ? await painter.paintTiles(plain, plan.points) : [];
  const painted = new Map(plainPainted.map((result, at) => [plain[at]!, result]));

  const { tiles, spareBytes } = thoseThatFit(candidates, painted);
  const pictured = tiles.filter((tile) => !painted.has(tile));
  if (pictured.length > 0) {
    const [{ backdropOf, encodeWithin }, pictures] = await Promise.all([
      import('./backdrop.ts'),
      fetchAll(pictured.flatMap(resourcesOf), fetchPicture),
    ]);
    const bytesPerPixel =
      BYTES_PER_PIXEL + spareBytes / pictured.reduce((sum, tile) => sum + pixelsOf(tile), 0);
    const decode = async (tile: PageTile) => ({
      tile,
      backdrop: await painter.whenMemoryAllows(() => backdropOf(tile, pictures)),
    });
    // Later tiles are decoded while this one is painted and encoded.
    for await (const { tile, backdrop } of Readable.from(pictured).map(decode, { concurrency: 2 })) {
      const { pixels, unshown, hasDamagedPicture } = backdrop;
      const remarks = await painter.paintOver(tile, backdrop, plan.points);
      const picture = await encodeWithin(pixels, tile.frame, bytesPerPixel * pixelsOf(tile));
      painted.set(tile, { picture, unshown, hasDamagedPicture, ...remarks });
    }
  }
  return drawnTiles(
    plan,
    firstTile,
    tiles.map((tile) => painted.get(tile)!),
  );
}

function thoseThatFit(candidates: PageTile[], painted: Map<PageTile, PaintedTile>) {
  const tiles: PageTile[] = [];
  const resources = new Set<string>();
  let spareBytes: number = pictureLimits.replyBytes;
  for (const tile of candidates) {
    const own = resourcesOf(tile);
    for (const id of own) resources.add(id);
    const bytes =
      own.length > 0
        ? BYTES_PER_PIXEL * pixelsOf(tile)
        : (painted.get(tile)?.picture.bytes.length ?? Infinity);
    if (tiles.length > 0 && (bytes > spareBytes || resources.size > PICTURES_PER_REPLY)) break;
    tiles.push(tile);
    spareBytes -= bytes;
  }
  return { tiles, spareBytes };
}

async function fetchAll(
  resourceIds: string[],
  fetchPicture: FetchPicture | undefined,
): Promise<FetchedPictures> {
  const fetchOne = async (id: string, at: number) => {
    if (at >= PICTURES_PER_REPLY) return TOO_MANY;
    try {
      return (await fetchPicture?.(id)) ?? 'It is not available.';
    } catch (error) {
      if (!isFailure(error)) throw error;
      return error.message;
    }
  };
  const fetching = [...new Set(resourceIds)].map(async (id, at) => [id, await fetchOne(id, at)] as const);
  return new Map(await Promise.all(fetching));
}
