/** Builds small PDFs. They have no cross-reference table, which readers rebuild. */
export const at = (x: number, y: number, words: string, { font = 'F', size = 10 } = {}) =>
  `BT /${font} ${size} Tf ${x} ${y} Td (${words}) Tj ET\n`;

export const scan = 'q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n';

export const stream = (number: number, entries: string, content: string) =>
  `${number} 0 obj <<${entries}/Length ${content.length}>> stream\n${content}\nendstream endobj\n`;

/** A page for each content stream. `/F` is Helvetica and `/G` is `font`. */
export function pdf(
  pages: string[],
  {
    trailer = '',
    catalog = '',
    page = '',
    resources = '',
    objects = '',
    font = '/Subtype/Type1/BaseFont/Symbol',
  } = {},
) {
  const fonts = `/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/G<</Type/Font${font}>>>>`;
  const bodies = pages.map(
    (content, index) =>
      `${10 + 2 * index} 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents ${11 + 2 * index} 0 R${page}
/Resources<<${fonts}${resources}>>>> endobj\n${stream(11 + 2 * index, '', content)}`,
  );
  return Buffer.from(`%PDF-1.5
1 0 obj <</Type/Catalog/Pages 2 0 R${catalog}>> endobj
2 0 obj <</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${10 + 2 * index} 0 R`).join(' ')}]>> endobj
${bodies.join('')}${objects}
trailer <</Root 1 0 R${trailer}>>
%%EOF`);
}

const key = `<${'ab'.repeat(32)}>`;
export const lockedPdf = pdf([at(20, 700, 'x')], {
  trailer: `/Encrypt<</Filter/Standard/V 1/R 2/P -1/O${key}/U${key}>>/ID[${key}${key}]`,
});

/** Its codes are Shift JIS, and the file holds no shapes for it. */
export const japaneseFont = `/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font
  /Subtype/CIDFontType0/BaseFont/HeiseiMin-W3/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>
  /FontDescriptor<</FontName/HeiseiMin-W3/Flags 6>>>>]`;
