/** A stretch of one line in one font. */
export interface TextItem {
  str: string;
  width: number;
  transform: number[];
  hasEOL: boolean;
}

/** In multiples of the font size. */
const COLUMN_GAP = 1.5;
const RAISED = { by: 0.15, size: 0.85 };

const sizeOf = ({ transform: [across = 0, up = 0] }: TextItem) => Math.hypot(across, up);
const baselineOf = ({ transform }: TextItem) => transform[5] ?? 0;

/** A wide gap becomes a tab, since it parts the cells of a table. */
export const joinItems = (items: TextItem[]): string =>
  items
    .map((item, at) => {
      const isGap = item.str === ' ' && item.width > COLUMN_GAP * sizeOf(item);
      const caret = isRaised(item, items[at - 1]) ? '^' : '';
      const text = isGap ? '\t' : caret + item.str;
      return item.hasEOL ? `${text}\n` : text;
    })
    .join('');

/** An exponent or a footnote's mark would otherwise read as one more digit of the number before it. */
function isRaised(item: TextItem, before: TextItem | undefined): boolean {
  if (!before || before.hasEOL || !before.str.trim() || !/^[-−+]?\d/.test(item.str)) return false;
  const size = sizeOf(before);
  return sizeOf(item) < RAISED.size * size && baselineOf(item) - baselineOf(before) > RAISED.by * size;
}
