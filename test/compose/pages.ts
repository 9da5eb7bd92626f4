/** Pages in Graph's form, and pictures to put on them. */
import sharp from 'sharp';
import { Failure } from '../../src/core/failure.ts';
import { trace, type Point } from '../ink/handwriting.ts';

export const page = (body: string, title = '') =>
  `<html><head><title>${title}</title></head><body style="font-family:Calibri;font-size:11pt">${body}</body></html>`;

export const outline = (content: string, { left = 48, top = 120, width = 624 } = {}) =>
  `<div id="outline" style="position:absolute;left:${left}px;top:${top}px;width:${width}px">\n${content}\n</div>`;

export const p = (content: string, attributes = '', style = '') =>
  `<p ${attributes} style="margin-top:0pt;margin-bottom:0pt;${style}">${content}</p>`;

export const img = (id: string, width: number, height: number, style = '') =>
  `<img id="${id}" width="${width}" height="${height}" src="https://graph.microsoft.com/v1.0/me/onenote/resources/${id}/$value" style="${style}" />`;

export const floating = (id: string, left: number, top: number, width: number, height: number) =>
  img(id, width, height, `position:absolute;left:${left}px;top:${top}px`);

/** Slides named s0, s1… one below another, as OneNote prints a deck. */
export const SLIDE = { left: 48, width: 960, height: 540, topOf: (at: number) => 120 + 560 * at };
export const printout = (count: number) =>
  Array.from({ length: count }, (_, at) =>
    floating(`s${at}`, SLIDE.left, SLIDE.topOf(at), SLIDE.width, SLIDE.height),
  ).join('');

export const dash = (x: number, y: number, brush = 'pen', length = 60) =>
  trace(
    [
      [x, y],
      [x + length, y],
    ] as Point[],
    brush,
  );

export const plain = (background: string, width = 64, height = 36) =>
  sharp({ create: { width, height, channels: 4, background } })
    .png()
    .toBuffer();

/** Harder to compress than any photograph. */
export const noise = (width: number, height: number) =>
  sharp({
    create: {
      width,
      height,
      channels: 3,
      background: 'grey',
      noise: { type: 'gaussian', mean: 128, sigma: 90 },
    },
  })
    .jpeg({ quality: 90 })
    .toBuffer();

/** Gives out pictures, and keeps the ids that it was asked for. */
export function pictureStore(pictureOf: (id: string) => Uint8Array | undefined) {
  const asked: string[] = [];
  const fetch = async (id: string) => {
    asked.push(id);
    const bytes = pictureOf(id);
    if (!bytes) throw new Failure('throttled', 'OneNote is busy.', 'Try later.');
    return bytes;
  };
  return { asked, fetch };
}
