/** PDFium, built for WebAssembly. Its objects are addresses in its own memory. */
import { readFile } from 'node:fs/promises';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';
import { Failure } from '../../core/failure.ts';
import { MB } from '../../core/limits.ts';

/** A thread's heap limit does not count WebAssembly's memory, so it has one of its own. */
const MEMORY_MB = 256;
const OUTPUT_BYTES = 64;
/** These take only numbers and run for every letter or line, so they skip the package's slow wrappers. */
const CALLED_OFTEN = /^FPDF(?:Text|PageObj|Path|PathSegment|ClipPath)_(?:Get|Count|Is|Has)/;
const PASSWORD_ERROR = 4;
const SECURITY_ERROR = 5;

/** Node has this, but only the browser's types describe it. */
declare const WebAssembly: {
  compile(code: Uint8Array): Promise<object>;
  instantiate(compiled: object, imports: object): Promise<object>;
};

interface Memory {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  HEAPF32: Float32Array;
  HEAPF64: Float64Array;
  _malloc(bytes: number): number;
  _free(address: number): void;
}

/** PDFium's functions, and readers for what they write to the addresses that they are given. */
export class Engine {
  readonly api: WrappedPdfiumModule;
  readonly memory: Memory;
  readonly #output: number;

  constructor(api: WrappedPdfiumModule) {
    const direct = Object.entries(api.pdfium.wasmExports).filter(([name]) => CALLED_OFTEN.test(name));
    this.api = { ...api, ...Object.fromEntries(direct) };
    this.memory = api.pdfium as unknown as Memory;
    this.#output = this.memory._malloc(OUTPUT_BYTES);
    api.PDFiumExt_Init();
  }

  floats(count: number, write: (address: number) => unknown): number[] {
    return this.#read('HEAPF32', count, write);
  }

  doubles(count: number, write: (address: number) => unknown): number[] {
    return this.#read('HEAPF64', count, write);
  }

  integers(count: number, write: (address: number) => unknown): number[] {
    return this.#read('HEAPU32', count, write);
  }

  /** `write` returns how many bytes the text needs, with its closing zero. */
  text(encoding: 'utf8' | 'utf16le', write: (address: number, bytes: number) => number): string {
    const bytes = write(0, 0);
    if (bytes <= 0) return '';
    const address = this.memory._malloc(bytes);
    write(address, bytes);
    const text = Buffer.from(this.memory.HEAPU8.buffer, address, bytes).toString(encoding);
    this.memory._free(address);
    return text.slice(0, -1);
  }

  #read(view: 'HEAPF32' | 'HEAPF64' | 'HEAPU32', count: number, write: (address: number) => unknown) {
    this.memory.HEAPU8.fill(0, this.#output, this.#output + OUTPUT_BYTES);
    write(this.#output);
    const values = this.memory[view];
    const first = this.#output / values.BYTES_PER_ELEMENT;
    const numbers: number[] = [];
    for (let at = 0; at < count; at++) numbers.push(values[first + at]!);
    return numbers;
  }
}

export interface PdfPage {
  engine: Engine;
  handle: number;
  /** The document's form, which knows the fields' names and values. */
  form: number;
}

export interface Pdf {
  pageCount: number;
  /** Undefined if the page is damaged. */
  withPage<T>(number: number, use: (page: PdfPage) => T): T | undefined;
}

let started: Promise<Engine> | undefined;
let ranOutOfMemory = false;

async function start(): Promise<Engine> {
  const code = await readFile(new URL(import.meta.resolve('@embedpdf/pdfium/pdfium.wasm')));
  const compiled = await WebAssembly.compile(code);
  // V8 has its own copy now. This frees ours before the engine takes its memory.
  code.buffer.transfer(0);
  const instantiateWasm = (
    imports: { env: { emscripten_resize_heap: (bytes: number) => boolean } },
    receive: (instance: object) => void,
  ) => {
    const grow = imports.env.emscripten_resize_heap;
    imports.env.emscripten_resize_heap = (bytes) => {
      const isAllowed = bytes >>> 0 <= MEMORY_MB * MB;
      ranOutOfMemory ||= !isAllowed;
      return isAllowed && grow(bytes);
    };
    void WebAssembly.instantiate(compiled, imports).then(receive);
    return {};
  };
  // Its messages could quote the file, and standard output may be the MCP connection.
  return new Engine(await init({ instantiateWasm, print() {}, printErr() {} }));
}

export const LOCKED = 'This PDF is protected by a password or a sensitivity label.';
export const UNLOCK = 'Save a copy without the protection to read it.';

/** Opens the file for the length of `use`, which must not wait: the thread's documents share one engine. */
export async function withPdf<T>(bytes: Uint8Array, use: (pdf: Pdf) => T): Promise<T | 'locked'> {
  const engine = await (started ??= start());
  ranOutOfMemory = false;
  try {
    const result = open(engine, bytes, use);
    // PDFium leaves out a picture for which it gets no memory, and says nothing.
    if (!ranOutOfMemory) return result;
  } catch (error) {
    // Whatever was open stays open, so the next file gets a new engine.
    started = undefined;
    if (!ranOutOfMemory) throw error;
  }
  throw new Failure(
    'too_large',
    `The PDF takes more memory than the limit of ${MEMORY_MB} MB.`,
    'Ask for fewer pages, or open it in its own application.',
  );
}

function open<T>(engine: Engine, bytes: Uint8Array, use: (pdf: Pdf) => T): T | 'locked' {
  const { api, memory } = engine;
  const file = memory._malloc(bytes.length);
  if (!file) throw new Error('PDFium has no room for the file.');
  memory.HEAPU8.set(bytes, file);
  const document = api.FPDF_LoadMemDocument(file, bytes.length, '');
  if (!document) {
    memory._free(file);
    if ([PASSWORD_ERROR, SECURITY_ERROR].includes(api.FPDF_GetLastError())) return 'locked';
    throw new Error('PDFium cannot open the file.');
  }
  const formInfo = api.PDFiumExt_OpenFormFillInfo();
  const form = api.PDFiumExt_InitFormFillEnvironment(document, formInfo);
  const result = use({
    pageCount: api.FPDF_GetPageCount(document),
    withPage(number, usePage) {
      const handle = api.FPDF_LoadPage(document, number - 1);
      if (!handle) return undefined;
      api.FORM_OnAfterLoadPage(handle, form);
      const value = usePage({ engine, handle, form });
      api.FORM_OnBeforeClosePage(handle, form);
      api.FPDF_ClosePage(handle);
      return value;
    },
  });
  api.PDFiumExt_ExitFormFillEnvironment(form);
  api.PDFiumExt_CloseFormFillInfo(formInfo);
  api.FPDF_CloseDocument(document);
  memory._free(file);
  return result;
}
