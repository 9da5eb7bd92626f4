import { escapeUTF8 } from 'entities';
import { strToU8, zipSync } from 'fflate';
import { DAY } from '../../core/clock.ts';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const OFFICE = 'application/vnd.openxmlformats-officedocument';

interface Part {
  /** Relative to the main part's folder. */
  path: string;
  /** Names both its content type and its relationship to the main part. */
  type: string;
  xml: string;
}

function relationships(parts: Pick<Part, 'path' | 'type'>[]): string {
  const links = parts.map(
    ({ path, type }, index) =>
      `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${links.join('')}</Relationships>`;
}

function officePackage(folder: string, family: string, main: Part, others: Part[]): Uint8Array {
  const parts = [main, ...others];
  const types = parts.map(
    ({ path, type }) =>
      `<Override PartName="/${folder}/${path}" ContentType="${OFFICE}.${family}.${type}+xml"/>`,
  );
  const files = {
    '[Content_Types].xml': `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>${types.join('')}</Types>`,
    '_rels/.rels': relationships([{ path: `${folder}/${main.path}`, type: 'officeDocument' }]),
    [`${folder}/_rels/${main.path}.rels`]: relationships(others),
    ...Object.fromEntries(parts.map(({ path, xml }) => [`${folder}/${path}`, xml])),
  };
  const declaration = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>';
  return zipSync(
    Object.fromEntries(Object.entries(files).map(([path, xml]) => [path, strToU8(declaration + xml)])),
  );
}

/** A heading, a paragraph or a table. */
export type Block = { heading: string } | string | string[][];

export function wordFile(blocks: Block[]): Uint8Array {
  const paragraph = (text: string, properties = '') =>
    `<w:p>${properties}<w:r><w:t>${escapeUTF8(text)}</w:t></w:r></w:p>`;
  const row = (cells: string[]) =>
    `<w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join('')}</w:tr>`;
  const body = blocks.map((block) => {
    if (typeof block === 'string') return paragraph(block);
    if (Array.isArray(block)) return `<w:tbl>${block.map(row).join('')}</w:tbl>`;
    return paragraph(block.heading, '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>');
  });
  const namespace = `xmlns:w="${SCHEMAS}/wordprocessingml/2006/main"`;
  const document = `<w:document ${namespace}><w:body>${body.join('')}</w:body></w:document>`;
  const styles = `<w:styles ${namespace}><w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style></w:styles>`;
  return officePackage(
    'word',
    'wordprocessingml',
    { path: 'document.xml', type: 'document.main', xml: document },
    [{ path: 'styles.xml', type: 'styles', xml: styles }],
  );
}

type Cell = string | number | Date | null;

/** Excel stores a date as days since this one, and knows it from a number only by its style. */
const DAY_ZERO = Date.UTC(1899, 11, 30);

function cellXml(cell: Cell, place: string): string {
  if (cell === null) return '';
  if (cell instanceof Date) return `<c r="${place}" s="1"><v>${(cell.getTime() - DAY_ZERO) / DAY}</v></c>`;
  if (typeof cell === 'number') return `<c r="${place}"><v>${cell}</v></c>`;
  return `<c r="${place}" t="inlineStr"><is><t>${escapeUTF8(cell)}</t></is></c>`;
}

/** Sheets by name, of at most 26 columns. */
export function excelFile(sheets: Record<string, Cell[][]>): Uint8Array {
  const namespace = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
  const rowXml = (cells: Cell[], row: number) =>
    `<row r="${row + 1}">${cells.map((cell, column) => cellXml(cell, `${String.fromCharCode(65 + column)}${row + 1}`)).join('')}</row>`;
  const worksheets = Object.values(sheets).map((rows, index) => ({
    path: `worksheets/sheet${index + 1}.xml`,
    type: 'worksheet',
    xml: `<worksheet ${namespace}><sheetData>${rows.map(rowXml).join('')}</sheetData></worksheet>`,
  }));
  const names = Object.keys(sheets).map(
    (name, index) => `<sheet name="${escapeUTF8(name)}" sheetId="${index + 1}" r:id="rId${index + 1}"/>`,
  );
  const workbook = `<workbook ${namespace} xmlns:r="${RELATIONSHIPS}"><sheets>${names.join('')}</sheets></workbook>`;
  const styles = `<styleSheet ${namespace}><fonts><font/></fonts><fills><fill/></fills><borders><border/></borders><cellXfs count="2"><xf numFmtId="0"/><xf numFmtId="14" applyNumberFormat="1"/></cellXfs></styleSheet>`;
  return officePackage('xl', 'spreadsheetml', { path: 'workbook.xml', type: 'sheet.main', xml: workbook }, [
    ...worksheets,
    { path: 'styles.xml', type: 'styles', xml: styles },
  ]);
}
