import { joinNotes } from '../../core/notes.ts';
import { colorRemarks } from '../colors.ts';
import { joinBlocks, section, signed } from '../markdown.ts';
import { hasMergedCells, MERGED_NOTE } from '../office/merged-cells.ts';
import { openPackage, type Package } from '../office/package.ts';
import { Part } from '../office/part.ts';
import { attribute, children, descendants } from '../office/xml.ts';
import { TextAllowance } from '../text-allowance.ts';
import type { ReadOptions, TextReading } from '../types.ts';
import { BlockReader, type WordContext } from './blocks.ts';
import { Numbering } from './numbering.ts';
import { noteLabel, type Finding } from './runs.ts';
import { Styles } from './styles.ts';

const NOTES: [Finding, string][] = [
  ['pictures', 'Pictures in the document are marked, not shown.'],
  ['trackedChanges', 'Tracked changes are shown as if they were all accepted.'],
  ['hiddenText', 'Text that is formatted as hidden is left out, as Word leaves it out.'],
  ['embedded', 'Embedded files and handwriting are left out.'],
];

export async function readWordDocument(bytes: Buffer, { maxCharacters }: ReadOptions): Promise<TextReading> {
  const entries = await openPackage(bytes);
  const main = Part.main(entries, 'word/document.xml');
  const partOf = (type: string) => main.partOfType(type, `${type}.xml`);
  const styles = new Styles(partOf('styles')?.root);
  const lists = partOf('numbering')?.root;
  const shared = { styles, findings: new Set<Finding>(), allowance: new TextAllowance(maxCharacters) };
  const context = (): WordContext => ({ ...shared, numbering: new Numbering(lists, styles) });

  const body = joinBlocks(await new BlockReader(main, context()).stream());
  const labels = new Set(body.match(/\[\^[\w-]+\\?\]/g)?.map((label) => label.replace('\\', '')));
  const markdown = joinBlocks([
    body,
    ...['footnote', 'endnote', 'comment'].flatMap((kind) =>
      notes(kind, partOf(`${kind}s`), labels, context()),
    ),
    ...section('## Headers and footers', headersAndFooters(entries, context())),
  ]);
  const note = joinNotes(
    markdown === '' && 'The document holds no text.',
    ...NOTES.map(([finding, sentence]) => shared.findings.has(finding) && sentence),
    ...colorRemarks(markdown),
    hasMergedCells(markdown) && MERGED_NOTE,
  );
  return { kind: 'text', markdown, note };
}

/** Footnotes, endnotes and comments all become Markdown footnotes. One whose mark was deleted or hidden goes with it. */
function notes(kind: string, part: Part | undefined, labels: Set<string>, context: WordContext): string[] {
  if (!part) return [];
  const reader = new BlockReader(part, context);
  return descendants(part.root, kind).flatMap((note) => {
    const label = noteLabel(kind, attribute(note, 'id'));
    if (kind !== 'comment' && !labels.has(label)) return [];
    return `${label}: ${signed(attribute(note, 'author'), reader.inside(note).join('\n\n    '))}`;
  });
}

/** A letter's sender or a draft's status is often only here. Each different paragraph is given once. */
function headersAndFooters(entries: Package, context: WordContext): string[] {
  const blocks = entries
    .keys()
    .filter((path) => /^word\/(?:header|footer)\d*\.xml$/.test(path))
    .flatMap((path) => {
      const part = new Part(entries, path);
      return new BlockReader(part, context).inside(children(part.root)[0]);
    });
  return [...new Set(blocks)].filter((block) => !/^\d{1,3}$/.test(block));
}
