import type { Box } from '../../core/box.ts';
import type { PdfPage } from './engine.ts';
import { boxAround, fromRectangle } from './geometry.ts';

export interface Annotations {
  /** Comments are also how a reader types onto a page that has no form. */
  comments: string[];
  fields: Set<string>;
  struck: Box[];
  hasDrawings: boolean;
}

const TYPE = { link: 2, line: 4, strikeOut: 12, stamp: 13, ink: 15, popup: 16, field: 20 };

export function readAnnotations({ engine, handle, form }: PdfPage): Annotations {
  const { api } = engine;
  const found: Annotations = { comments: [], fields: new Set(), struck: [], hasDrawings: false };
  const oneLine = (write: (buffer: number, bytes: number) => number) =>
    engine.text('utf16le', write).replace(/\s+/g, ' ').trim();
  for (let at = 0, count = api.FPDFPage_GetAnnotCount(handle); at < count; at++) {
    const annotation = api.FPDFPage_GetAnnot(handle, at);
    const type = api.FPDFAnnot_GetSubtype(annotation);
    const entry = (key: string) => oneLine((...out) => api.FPDFAnnot_GetStringValue(annotation, key, ...out));
    if (type === TYPE.field) {
      const name = oneLine((...out) => api.FPDFAnnot_GetFormFieldName(form, annotation, ...out));
      const value = oneLine((...out) => api.FPDFAnnot_GetFormFieldValue(form, annotation, ...out));
      if (value) found.fields.add(`- ${name}: ${value}`);
    } else if (type !== TYPE.link && type !== TYPE.popup) {
      const [author, words] = [entry('T'), entry('Contents')];
      if (words) found.comments.push(`[Comment${author && ` by ${author}`}: ${words}]`);
    }
    if (type === TYPE.strikeOut) {
      const lines = api.FPDFAnnot_CountAttachmentPoints(annotation);
      if (lines === 0)
        found.struck.push(fromRectangle(engine.floats(4, (out) => api.FPDFAnnot_GetRect(annotation, out))));
      for (let line = 0; line < lines; line++) {
        const corners = engine.floats(8, (out) => api.FPDFAnnot_GetAttachmentPoints(annotation, line, out));
        found.struck.push(boxAround([0, 2, 4, 6].map((x) => [corners[x]!, -corners[x + 1]!])));
      }
    }
    found.hasDrawings ||= [TYPE.line, TYPE.stamp, TYPE.ink].includes(type);
    api.FPDFPage_CloseAnnot(annotation);
  }
  return found;
}
