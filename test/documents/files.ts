/** Builds the smallest Office and PDF files that their readers accept. */
import { strToU8, zipSync } from 'fflate';
import { at as textAt, pdf } from './pdf-files.ts';

const OFFICE = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';

export const zip = (parts: Record<string, string | Uint8Array>) =>
  Buffer.from(
    zipSync(
      Object.fromEntries(
        Object.entries(parts).map(([path, part]) => [path, typeof part === 'string' ? strToU8(part) : part]),
      ),
    ),
  );

/** From ids to "type target". */
export function relationships(targets: Record<string, string>) {
  const entries = Object.entries(targets).map(([id, description]) => {
    const [type, target] = description.split(' ');
    return `<Relationship Id="${id}" Type="${OFFICE}/${type}" Target="${target}"${type === 'hyperlink' ? ' TargetMode="External"' : ''}/>`;
  });
  return `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${entries.join('')}</Relationships>`;
}

export const wordPart = (root: string, content: string) =>
  `<w:${root} xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="${OFFICE}"
    xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
    xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture">${content}</w:${root}>`;

export const docx = (body: string, parts: Record<string, string | Uint8Array> = {}) =>
  zip({ 'word/document.xml': wordPart('document', `<w:body>${body}</w:body>`), ...parts });

/** Cell style 1 is a date, 2 a date with a time, 3 a time, 4 a percentage. */
export function xlsx(sheets: Record<string, string>, parts: Record<string, string> = {}) {
  const names = Object.keys(sheets);
  return zip({
    'xl/workbook.xml': `<workbook xmlns:r="${OFFICE}"><sheets>${names.map((name, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="s${at}"/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships({
      styles: 'styles styles.xml',
      ...Object.fromEntries(names.map((_, at) => [`s${at}`, `worksheet worksheets/sheet${at}.xml`])),
    }),
    'xl/styles.xml': `<styleSheet><cellXfs>${[0, 14, 22, 20, 9].map((id) => `<xf numFmtId="${id}"/>`).join('')}</cellXfs></styleSheet>`,
    ...Object.fromEntries(
      Object.values(sheets).map((rows, at) => [
        `xl/worksheets/sheet${at}.xml`,
        `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
      ]),
    ),
    ...parts,
  });
}

/** A slide for each list of shapes. */
export const pptx = (slides: string[], parts: Record<string, string> = {}) =>
  zip({
    'ppt/presentation.xml': `<p:presentation><p:sldIdLst>${slides.map((_, at) => `<p:sldId r:id="s${at}"/>`).join('')}</p:sldIdLst></p:presentation>`,
    'ppt/_rels/presentation.xml.rels': relationships(
      Object.fromEntries(slides.map((_, at) => [`s${at}`, `slide slides/slide${at}.xml`])),
    ),
    ...Object.fromEntries(
      slides.map((shapes, at) => [
        `ppt/slides/slide${at}.xml`,
        `<p:sld><p:cSld><p:spTree>${shapes}</p:spTree></p:cSld></p:sld>`,
      ]),
    ),
    ...parts,
  });

export { pdf };
export const pdfText = (words: string) => textAt(20, 700, words);

export const symbols = (text: string) => `<m:r><m:t>${text}</m:t></m:r>`;
export const equation = (content: string) =>
  `<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math">${content}</m:oMath>`;
export const square = `<m:sSup><m:e>${symbols('c')}</m:e><m:sup>${symbols('2')}</m:sup></m:sSup>`;
