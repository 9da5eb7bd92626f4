import { joinNotes } from '../../core/notes.ts';
import { MERGED_NOTE } from '../office/merged-cells.ts';
import { openPackage } from '../office/package.ts';
import { Part } from '../office/part.ts';
import { descendants } from '../office/xml.ts';
import { TextAllowance } from '../text-allowance.ts';
import type { ReadOptions, Sheet, WorkbookReading } from '../types.ts';
import { Annotations } from './annotations.ts';
import { Cells } from './cells.ts';
import { Palette } from './palette.ts';
import { RowPacker } from './rows.ts';
import { readGrid } from './sheet.ts';

export async function readWorkbook(bytes: Buffer, { maxCharacters }: ReadOptions): Promise<WorkbookReading> {
  const workbook = Part.main(await openPackage(bytes), 'xl/workbook.xml');
  const styles = workbook.partOfType('styles')?.root;
  const palette = new Palette(workbook, styles);
  const cells = await Cells.of(workbook, styles, palette);
  const annotations = new Annotations(workbook, styles, palette);
  const allowance = new TextAllowance(maxCharacters);
  const sheets: Sheet[] = [];
  let anyMerged = false;
  for (const entry of descendants(workbook.root, 'sheet')) {
    if (allowance.isSpent) break;
    const { name = '', state = '' } = entry.attribs;
    const hidden = /hidden/i.test(state);
    const part = workbook.partNamedBy(entry);
    if (!part) {
      sheets.push({
        name,
        hidden,
        rows: new RowPacker().packed(),
        columns: [],
        headerRows: [],
        blocks: ['(missing from the file)'],
      });
      continue;
    }
    const { rest, hasMergedCells, ...grid } = await readGrid(part, cells, allowance);
    anyMerged ||= hasMergedCells;
    sheets.push({ name, hidden, ...grid, blocks: annotations.blocksOf(part, rest).map(allowance.spend) });
  }
  if (sheets.length === 0) throw new Error('A workbook has at least one sheet.');
  const note = joinNotes(
    cells.rounded && 'Numbers are rounded as the workbook shows them.',
    ...cells.colorRemarks,
    anyMerged && MERGED_NOTE,
    annotations.hasConditionalFormats &&
      'Conditional formats strike out, hide or reformat some cells, or turn them red, which may mean a loss. They are not applied here, but listed after the rows of their sheet.',
    annotations.hasPictures && 'Pictures in the workbook are left out.',
  );
  return { kind: 'workbook', sheets, note };
}
