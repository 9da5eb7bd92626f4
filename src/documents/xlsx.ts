import { joinNotes } from '../core/notes.ts';
import { frameBlocks, plainText } from './drawingml.ts';
import { heading, joinBlocks, plainParagraph, run, section } from './markdown.ts';
import { unpack } from './office-package.ts';
import { Part } from './part.ts';
import type { DocumentReading } from './types.ts';
import { Cells, richText } from './xlsx-cells.ts';
import { label, sheetTable } from './xlsx-sheet.ts';
import { descendants, first } from './xml.ts';

export async function readXlsx(bytes: Buffer): Promise<DocumentReading> {
  const parts = await unpack(bytes);
  const workbook = new Part(parts, 'xl/workbook.xml');
  const cells = new Cells(workbook);
  const markdown = joinBlocks(
    descendants(workbook.root, 'sheet').flatMap((entry) => {
      const { name = '', state = '' } = entry.attribs;
      const title = heading(2, [[run(label(name, /hidden/i.test(state)))]]);
      const sheet = workbook.partNamedBy(entry);
      if (!sheet) return [title, '(missing from the file)'];
      const isChart = workbook.typeNamedBy(entry)?.endsWith('/chartsheet');
      return [title, isChart ? '' : sheetTable(sheet, cells), ...besideCells(sheet)];
    }),
  );
  const note = joinNotes(
    cells.rounded && 'Numbers are rounded as the workbook shows them.',
    parts.values().some((part) => part.includes('<xdr:pic>')) && 'Pictures in the workbook are left out.',
  );
  return { kind: 'text', markdown, note };
}

function besideCells(sheet: Part): string[] {
  const comments = descendants(sheet.partOfType('comments')?.root, 'comment').map(
    (comment) => `${comment.attribs.ref}: ${richText(first(comment, 'text')).trim()}`,
  );
  const drawing = sheet.partOfType('drawing');
  const boxes = descendants(drawing?.root, 'txBody').map(plainText).filter(Boolean);
  const frames = descendants(drawing?.root, 'graphicFrame').flatMap((frame) => frameBlocks(frame, drawing!));
  return [
    ...section('### Comments', comments.map(plainParagraph)),
    ...section('### Text boxes', boxes.map(plainParagraph)),
    ...section('### Charts and SmartArt', frames),
  ];
}
