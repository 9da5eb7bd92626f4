/** TeX that stands in text as it was typed. Markdown is neither escaped nor parsed inside it. */

/** A character or TeX escape. Code, line breaks and links end a formula, so that a price cannot swallow them. */
const UNIT = String.raw`(?:(?!<br|\]\(\w+:|://)(?:\\[^\n\`]|[^$\\\`\n]))`;

/** As on GitHub: `$x$` hugs its formula and no letter or digit follows, which leaves `$5 and $9` ordinary text. */
export const INLINE_MATHS = [
  String.raw`\$\$(?:${UNIT}|\\?\n){1,4000}\$\$`,
  String.raw`\$(?!\s)${UNIT}{1,2000}(?<!\s)\$(?![A-Za-z\d])`,
  // Without a sign of TeX, these are escaped brackets.
  String.raw`\\\((?=[^\\^_=\n]{0,200}(?:[\^_=]|\\[A-Za-z{]))${UNIT}{1,2000}?\\\)`,
].join('|');

/** Bounds the search for a formula's end. */
export const MOST_FORMULA_LINES = 200;

/** What ends the formula that `line` opens, if it opens one that goes on in the next line. */
export function displayMathsEnd(line: string): string | undefined {
  if (line === '\\[') return '\\]';
  if (line.startsWith('$$') && !line.includes('$', 2)) return '$$';
  const environment = /^\\begin(\{[a-zA-Z]+\*?\})/.exec(line)?.[1];
  return environment && !line.includes(`\\end${environment}`) ? `\\end${environment}` : undefined;
}

/** Whether `lines` are one such formula. */
export function isDisplayMaths(lines: string[]): boolean {
  const end = displayMathsEnd(lines[0] ?? '');
  const last = lines.findIndex((line, index) => index > 0 && (!line || line.endsWith(end ?? '')));
  return end !== undefined && last < MOST_FORMULA_LINES && last === lines.length - 1;
}
