import { overlap, type Box } from '../../core/box.ts';
import { renderPixels } from './pixels.ts';
import type { PdfPage } from './engine.ts';
import { areaOf, sharedArea } from './geometry.ts';
import { readGlyphs, type Glyph, type Setting } from './glyphs.ts';
import type { Color, Graphics } from './graphics.ts';

const WHITE: Color = [255, 255, 255, 255];
/** Of 255: colours that are closer than this look the same. */
const LEAST_CONTRAST = 16;
const SMALLEST_SIZE = 1.5;
const LONGER_SIDE_PIXELS = 1200;

/**
 * The glyphs that a reader does not see. Text that may be covered, clipped or in the colour of its background
 * is tested by drawing the page with and without it.
 */
export function hiddenGlyphs(page: PdfPage, bounds: Box, glyphs: Glyph[], graphics: Graphics): Set<Glyph> {
  const hidden = new Set<Glyph>();
  const suspects: Glyph[] = [];
  for (const [setting, own] of Map.groupBy(glyphs, (glyph) => glyph.setting)) {
    const isSuspect = setting.isPainted && mayBeHidden(setting, graphics, bounds);
    for (const glyph of own) {
      const isTiny = Math.max(glyph.size, glyph.right - glyph.left) < SMALLEST_SIZE;
      if (!setting.isPainted || isTiny || !overlap(glyph.box, bounds)) hidden.add(glyph);
      else if (isSuspect && canBeDrawn(glyph)) suspects.push(glyph);
    }
  }
  for (const glyph of suspects.length > 0 ? withoutEffect(page, bounds, suspects) : []) hidden.add(glyph);
  return hidden;
}

/** PDFium drops a letter that repeats another in its place, even a covered one. So it reads again without those. */
export function shownGlyphs(page: PdfPage, glyphs: Glyph[], hidden: Set<Glyph>): Glyph[] {
  if (hidden.size === 0) return glyphs;
  for (const [{ object }, own] of Map.groupBy(glyphs, ({ setting }) => setting)) {
    if (own.every((glyph) => hidden.has(glyph))) page.engine.api.FPDFPageObj_SetIsActive(object, false);
  }
  const placeOf = ({ setting, box }: Glyph) => `${setting.object} ${box.left} ${box.top}`;
  const hiddenPlaces = new Set(Array.from(hidden, placeOf));
  return readGlyphs(page).filter((glyph) => !hiddenPlaces.has(placeOf(glyph)));
}

/** PDFium's own stand-in fonts have little more than Latin letters. */
export const canBeDrawn = ({ text, setting }: Glyph): boolean =>
  setting.isEmbedded ||
  /^(?:Symbol|ZapfDingbats)$/.test(setting.font) ||
  /^[ -\u017F\u2010-\u203A€™−]+$/.test(text);

function mayBeHidden({ object, color }: Setting, { texts, fills }: Graphics, page: Box): boolean {
  const text = texts.get(object);
  if (!text) return false;
  if (text.mayBeOff) return true;
  let background: Color | null = WHITE;
  for (let at = 0; at < fills.length; at++) {
    const fill = fills[at]!;
    if (!overlap(fill.box, text.box)) continue;
    const shared = sharedArea(fill.box, text.box);
    if (shared === 0) continue;
    if (at < text.fillsBefore) {
      if (shared > areaOf(text.box) / 2) background = fill.color;
      // A picture over the whole page is a watermark, or the scan whose words these are.
    } else if (!fill.isPicture || areaOf(fill.box) < areaOf(page) / 2) {
      return true;
    }
  }
  return (
    background !== null && [0, 1, 2].every((at) => Math.abs(background[at]! - color[at]!) < LEAST_CONTRAST)
  );
}

function withoutEffect(page: PdfPage, bounds: Box, suspects: Glyph[]): Glyph[] {
  const { api } = page.engine;
  const scale = LONGER_SIDE_PIXELS / Math.max(bounds.right - bounds.left, bounds.bottom - bounds.top);
  const width = Math.ceil((bounds.right - bounds.left) * scale);
  const height = Math.ceil((bounds.bottom - bounds.top) * scale);
  // Undoes the page's own rotation, which the glyphs' boxes do not have.
  const options = { width, height, quarterTurns: (4 - api.FPDFPage_GetRotation(page.handle)) % 4 };
  const shown = renderPixels(page, options);
  for (const { setting } of suspects) api.FPDFPageObj_SetIsActive(setting.object, false);
  const without = renderPixels(page, options);
  for (const { setting } of suspects) api.FPDFPageObj_SetIsActive(setting.object, true);

  return suspects.filter(({ box }) => {
    // The edges of the box can hold a neighbour's ink.
    const margin = (box.right - box.left) / 5;
    const column = (x: number) => Math.min(width, Math.max(0, (x - bounds.left) * scale));
    const row = (y: number) => Math.min(height, Math.max(0, (y - bounds.top) * scale));
    const [from, to] = [Math.floor(column(box.left + margin)), Math.ceil(column(box.right - margin))];
    for (let y = Math.floor(row(box.top)); y < row(box.bottom); y++) {
      for (let at = (y * width + from) * 4; at < (y * width + to) * 4; at++) {
        if (Math.abs(shown[at]! - without[at]!) >= LEAST_CONTRAST / 2) return false;
      }
    }
    return to > from;
  });
}
