/** A PDF has no struck style: a line is drawn through the letters, or a comment marks them. */
import type { Box } from '../../core/box.ts';
import type { Caution } from './cautions.ts';
import type { Glyph } from './glyphs.ts';

/** In font sizes above the baseline. An underline is lower, and a cell's border or a fraction's bar higher. */
const HEIGHT = { least: 0.12, most: 0.52 };
/** In font sizes. A line that runs on further past the words may be a chart's or a form's. */
const OVERHANG = 2;

export function strikeByRules(glyphs: Glyph[], rules: Box[], cautions: Set<Caution>): void {
  const lines = Map.groupBy(glyphs, ({ baseline }) => Math.round(baseline));
  for (const rule of rules) {
    if (rule.right - rule.left <= 2 * (rule.bottom - rule.top)) continue;
    const level = (rule.top + rule.bottom) / 2;
    const crosses = ({ left, right, baseline, size }: Glyph) =>
      baseline - level > HEIGHT.least * size &&
      baseline - level < HEIGHT.most * size &&
      rule.left < (left + right) / 2 &&
      rule.right > (left + right) / 2;
    const crossed: Glyph[] = [];
    for (let baseline = Math.floor(level); baseline < level + 30; baseline++) {
      for (const glyph of lines.get(baseline) ?? []) if (crosses(glyph)) crossed.push(glyph);
    }
    if (!crossed.some(({ text }) => /[\p{L}\p{N}]/u.test(text))) continue;
    const fits =
      crossed.some(({ left, size }) => left - rule.left < OVERHANG * size) &&
      crossed.some(({ right, size }) => rule.right - right < OVERHANG * size);
    if (fits) for (const glyph of crossed) glyph.isStruck = true;
    else cautions.add('drawnOn');
  }
}

export function strikeWithin(glyphs: Glyph[], areas: Box[]): void {
  for (const { left, top, right, bottom } of areas) {
    for (const glyph of glyphs) {
      const [x, y] = [(glyph.box.left + glyph.box.right) / 2, (glyph.box.top + glyph.box.bottom) / 2];
      glyph.isStruck ||= left < x && x < right && top < y && y < bottom;
    }
  }
}
