// What the pages use of dygraphs.

interface DygraphOptions {
  file?: (Date | number)[][];
  highlightCallback?: (event: MouseEvent, x: number, points: unknown[], row: number) => void;
  [option: string]: unknown;
}

declare class Dygraph {
  static PLUGINS: unknown[];
  static Plugins: { Legend: unknown };
  constructor(container: HTMLElement, file: (Date | number)[][], options: DygraphOptions);
  updateOptions(options: DygraphOptions): void;
  resize(): void;
  destroy(): void;
}
