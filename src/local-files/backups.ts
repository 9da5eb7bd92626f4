import { withoutExtension } from './file-names.ts';
import type { FoundFile } from './model.ts';

/** `Name.one (On 2026-01-31)` or `Name (Am 31.01.2026)`. The word and the date follow the locale. */
const FINAL_BRACKET = /^(?<name>.*?\S)(?<extension>\.one)? ?[(（](?<inside>[^()（）]{6,40})[)）]$/iu;
const NUMBER = String.raw`\p{Nd}{1,2}`;
const YEAR = String.raw`\p{Nd}{4}`;
const GAP = String.raw`[-._ 年月년월]{1,2}`;
const DATE = new RegExp(
  String.raw`(?<![\p{Nd}a-z.])(?:(?<year>${YEAR})${GAP}(?<month>${NUMBER})${GAP}(?<day>${NUMBER})|` +
    String.raw`(?<first>${NUMBER})${GAP}(?<second>${NUMBER}|\p{L}{3,10})${GAP}(?<lastYear>${YEAR}|\p{Nd}{2}))(?!\p{Nd})`,
  'iu',
);

interface Copy {
  file: FoundFile;
  /** The groups of `DATE`. */
  date: Partial<Record<string, string>>;
}

/**
 * The newest copy of each section, by the section's name. `listed` holds the names in the folder's table of contents,
 * which tells a section that a person named "Meeting (2026-01-31)" from a backup of "Meeting".
 */
export function newestCopies(files: FoundFile[], listed: Set<string>): Map<string, FoundFile> {
  const copies = new Map<string, Copy[]>();
  for (const file of files) {
    const whole = withoutExtension(file.name);
    const {
      name = whole,
      extension,
      inside = '',
    } = FINAL_BRACKET.exec(whole.replace(/\p{Cf}/gu, ''))?.groups ?? {};
    const date = DATE.exec(inside);
    const isBareDate = !extension && date?.[0] === inside;
    const isBackup = date && !listed.has(file.name) && !(isBareDate && listed.size > 0);
    const section = isBackup ? name : whole;
    if (!copies.has(section)) copies.set(section, []);
    copies.get(section)!.push({ file, date: (isBackup && date.groups) || {} });
  }
  return new Map(Array.from(copies, ([name, all]) => [name, newestOf(all)]));
}

/** Files that were copied or unpacked together get times this close, in any order. */
const COPIED_TOGETHER_MS = 10 * 60_000;

/** By the files' times and, where those tell nothing, by the dates in their names. */
function newestOf(copies: Copy[]): FoundFile {
  const isDayFirst = copies.some(({ date }) => Number(date.first) > 12);
  const isMonthFirst = copies.some(({ date }) => Number(date.second) > 12);
  const dayOf = ({ date: { year, month, day, first, second, lastYear } }: Copy) => {
    if (year) return Date.UTC(Number(year), Number(month) - 1, Number(day));
    if (isDayFirst === isMonthFirst) return NaN;
    return Date.UTC(
      Number(lastYear),
      Number(isDayFirst ? second : first) - 1,
      Number(isDayFirst ? first : second),
    );
  };
  return copies.reduce((newest, copy) => {
    const later = copy.file.modifiedAt - newest.file.modifiedAt;
    const byDate = Math.abs(later) < COPIED_TOGETHER_MS && dayOf(copy) - dayOf(newest);
    return (byDate || later) > 0 ? copy : newest;
  }).file;
}
