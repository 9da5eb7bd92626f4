import type { PdfPage } from './engine.ts';

const FLAG = { annotations: 0x01, rgbOrder: 0x10 };
const OPAQUE_WHITE = 0xffffffff;

interface RenderOptions {
  width: number;
  height: number;
  quarterTurns?: number;
  /** Also comments and the answers in a form. */
  annotations?: boolean;
}

/** The page on white, as rows of red, green, blue and alpha bytes. */
export function renderPixels(
  { engine: { api, memory }, handle, form }: PdfPage,
  { width, height, quarterTurns = 0, annotations = false }: RenderOptions,
): Uint8Array {
  const bitmap = api.FPDFBitmap_Create(width, height, 1);
  if (!bitmap) throw new Error('PDFium has no room for the picture.');
  api.FPDFBitmap_FillRect(bitmap, 0, 0, width, height, OPAQUE_WHITE);
  const flags = FLAG.rgbOrder | (annotations ? FLAG.annotations : 0);
  api.FPDF_RenderPageBitmap(bitmap, handle, 0, 0, width, height, quarterTurns, flags);
  if (annotations) api.FPDF_FFLDraw(form, bitmap, handle, 0, 0, width, height, quarterTurns, flags);
  const start = api.FPDFBitmap_GetBuffer(bitmap);
  const pixels = memory.HEAPU8.slice(start, start + width * height * 4);
  api.FPDFBitmap_Destroy(bitmap);
  return pixels;
}
