import type { Box } from '../../core/box.ts';
import { readAnnotations } from './annotations.ts';
import type { Caution } from './cautions.ts';
import { cellText } from './cell-text.ts';
import { shapesOf, type TableShape } from './continued-tables.ts';
import type { PdfPage } from './engine.ts';
import { areaOf, fromRectangle, sharedArea, turnedBox } from './geometry.ts';
import { readGlyphs, withoutOverprints, type Glyph } from './glyphs.ts';
import { readGraphics } from './graphics.ts';
import { hiddenGlyphs, shownGlyphs } from './hidden.ts';
import { cellsOf, phrasesOf, rowsOf } from './lines.ts';
import { mayMixColumns, regionsOf } from './reading-order.ts';
import { isMostlyRightToLeft } from './right-to-left.ts';
import { Rules } from './rules.ts';
import { strikeByRules, strikeWithin } from './strikes.ts';
import { gridsOf } from './tables.ts';

export interface PageReading {
  text: string;
  hiddenText: string;
  /** Comments and form fields, as blocks of Markdown. */
  additions: string[];
  cautions: Set<Caution>;
  tables: TableShape[];
}

/** The share of the page that pictures cover: from `large` it is worth saying, and from `most` it may be a scan. */
const COVERAGE = { large: 0.25, most: 0.5 };
/** A page number or a scanner's stamp is this short, or lies within this share of the page from its edges. */
const STAMP = { letters: 60, margin: 0.12 };
/** So many lines and curves on a page without text are a drawing, or letters that were turned into outlines. */
const DRAWING_SEGMENTS = 1000;

export function readPage(page: PdfPage): PageReading {
  const { engine, handle } = page;
  const bounds = fromRectangle(engine.floats(4, (out) => engine.api.FPDF_GetPageBoundingBox(handle, out)));
  const graphics = readGraphics(page);
  const { comments, fields, struck, hasDrawings } = readAnnotations(page);
  const glyphs = readGlyphs(page);
  const hidden = hiddenGlyphs(page, bounds, glyphs, graphics);
  const cautions = new Set<Caution>(hasDrawings ? ['drawnOn'] : []);

  const pictures = graphics.fills.filter(({ isPicture }) => isPicture).map(({ box }) => box);
  const coverage = pictures.reduce((sum, box) => sum + sharedArea(box, bounds), 0) / areaOf(bounds);
  // Text recognition lays its reading over a scan, unpainted.
  for (const glyph of hidden) {
    if (glyph.setting.isPainted || !pictures.some((box) => sharedArea(box, glyph.box) > 0)) continue;
    hidden.delete(glyph);
    cautions.add('recognised');
  }
  const shown = withoutOverprints(shownGlyphs(page, glyphs, hidden));
  const isPicture = coverage >= COVERAGE.most || graphics.pathSegments >= DRAWING_SEGMENTS;
  if (!cautions.has('recognised')) {
    if (shown.length === 0 || (coverage >= COVERAGE.most && isStamp(shown, bounds))) cautions.add('scanned');
    else if (coverage >= COVERAGE.large || ((isPicture || coverage > 0.05) && isStamp(shown, bounds)))
      cautions.add('pictured');
  }
  if (isGarbled(shown)) cautions.add('garbled');

  strikeWithin(shown, struck);
  const unseen = layOut(withoutOverprints(glyphs.filter((glyph) => hidden.has(glyph))), [], new Set());
  const additions = [
    comments.join('\n'),
    fields.size > 0 ? `### Form fields\n\n${[...fields].join('\n')}` : '',
  ];
  return {
    ...layOut(shown, graphics.rules, cautions),
    hiddenText: unseen.text.replace(/\s+/g, ' ').trim(),
    additions: additions.filter(Boolean),
    cautions,
  };
}

function isStamp(glyphs: Glyph[], { left, top, right, bottom }: Box): boolean {
  const [across, down] = [STAMP.margin * (right - left), STAMP.margin * (bottom - top)];
  const body = { left: left + across, top: top + down, right: right - across, bottom: bottom - down };
  return glyphs.filter(({ box }) => sharedArea(box, body) > 0).length <= STAMP.letters;
}

/** One unnamed sign by itself is a bullet. Within a word or a number it hides a letter or a digit. */
const isGarbled = (glyphs: Glyph[]) =>
  glyphs.some((glyph, at) => !glyph.isNamed && !glyph.space && glyphs[at - 1]?.baseline === glyph.baseline);

/** Text that runs in another direction, such as a watermark or a note up the margin, follows the main text. */
function layOut(
  glyphs: Glyph[],
  pageRules: Box[],
  cautions: Set<Caution>,
): Pick<PageReading, 'text' | 'tables'> {
  const directions = [...Map.groupBy(glyphs, ({ degrees }) => degrees)].sort(
    (a, b) => b[1].length - a[1].length,
  );
  const grids = directions.flatMap(([degrees, own]) => {
    const rules = degrees % 90 === 0 ? pageRules.map((rule) => turnedBox(rule, degrees)) : [];
    const borders = new Rules(rules);
    strikeByRules(own, rules, cautions);
    return regionsOf(phrasesOf(own), borders)
      .map(rowsOf)
      .flatMap((rows) => {
        const unruled = rows.filter(([first]) => !borders.hasUpright(-Infinity, Infinity, first!));
        if (mayMixColumns(unruled)) cautions.add('order');
        const cells = rows.map((row) => cellsOf(row, borders));
        return gridsOf(cells, borders, cautions);
      });
  });
  const lines = grids.flatMap((grid) => {
    const startsRight = isMostlyRightToLeft(grid.flat(2).flatMap((cell) => cell.glyphs));
    return grid.map((row) =>
      (startsRight ? row.toReversed() : row)
        .map((cells) => cellText(cells, cautions))
        .join('\t')
        .trimEnd(),
    );
  });
  return { text: lines.join('\n').toWellFormed(), tables: shapesOf(grids) };
}
