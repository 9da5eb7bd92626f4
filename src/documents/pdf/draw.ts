import { Failure, isFailure } from '../../core/failure.ts';
import { fittedSize, pictureLimits } from '../../core/picture.ts';
import { isWithin } from '../pages.ts';
import type { Span } from '../types.ts';
import { LOCKED, UNLOCK, withPdf, type Pdf, type PdfPage } from './engine.ts';
import { readGlyphs } from './glyphs.ts';
import { canBeDrawn } from './hidden.ts';
import { renderPixels } from './pixels.ts';

const PAGES_PER_REPLY = 4;

export interface RenderedPdf {
  pageCount: number;
  pages: { number: number; width: number; height: number; pixels: Uint8Array; cautions: string[] }[];
}

/** The first few pages within `spans`, each as large as a model takes it. */
export async function renderPdfPages(bytes: Uint8Array, spans: Span[]): Promise<RenderedPdf> {
  const rendered = await withPdf(bytes, (pdf) => renderPages(pdf, spans)).catch((error: unknown) => {
    if (isFailure(error)) throw error;
    throw new Failure(
      'unsupported',
      'This PDF is damaged.',
      'Open it in its own application and save it again.',
    );
  });
  if (rendered === 'locked') throw new Failure('unsupported', LOCKED, UNLOCK);
  return rendered;
}

function renderPages(pdf: Pdf, spans: Span[]): RenderedPdf {
  const pages: RenderedPdf['pages'] = [];
  for (let number = 1; number <= pdf.pageCount && pages.length < PAGES_PER_REPLY; number++) {
    if (isWithin(spans, number))
      pages.push({ number, ...(pdf.withPage(number, renderPage) ?? damagedPage()) });
  }
  return { pageCount: pdf.pageCount, pages };
}

function renderPage(page: PdfPage) {
  const { api } = page.engine;
  const [across, down] = [api.FPDF_GetPageWidthF(page.handle), api.FPDF_GetPageHeightF(page.handle)];
  const scale = pictureLimits.edgePixels / Math.max(across, down);
  const size = fittedSize({ width: Math.round(across * scale), height: Math.round(down * scale) });
  const lacksFont = readGlyphs(page).some((glyph) => glyph.setting.isPainted && !canBeDrawn(glyph));
  return {
    ...size,
    pixels: renderPixels(page, { ...size, annotations: true }),
    cautions: lacksFont
      ? ['the file lacks a font, so some letters may be missing from the image. Read them without asImages.']
      : [],
  };
}

function damagedPage() {
  const side = pictureLimits.patchPixels;
  const pixels = new Uint8Array(side * side * 4).fill(255);
  return { width: side, height: side, pixels, cautions: ['damaged, so the image is blank.'] };
}
