// What the pages use of Leaflet. It takes any string in a tooltip as HTML, so only elements go there.

declare namespace L {
  type Options = Record<string, unknown>;
  interface LatLng { lat: number; lng: number; }
  interface Point { x: number; y: number; }
  interface Coords extends Point { z: number; }
  interface Bounds { contains(place: LatLng): boolean; getNorthWest(): LatLng; getSouthEast(): LatLng; }
  interface Evented { on(types: string, handle: (event: any) => void): this; }

  interface Map extends Evented {
    dragging: { enable(): void; disable(): void };
    setView(centre: LatLng, zoom: number, options?: Options): this;
    getCenter(): LatLng;
    getZoom(): number;
    getBounds(): Bounds;
    mouseEventToLatLng(event: MouseEvent): LatLng;
    invalidateSize(): this;
    remove(): this;
  }

  interface Layer extends Evented {
    addTo(target: Map | LayerGroup): this;
    remove(): this;
    bindTooltip(content: HTMLElement, options?: Options): this;
    unbindTooltip(): this;
  }

  interface LayerGroup extends Layer { clearLayers(): this; }
  interface CircleMarker extends Layer { setLatLng(place: LatLng): this; setStyle(style: Options): this; }
  interface GridLayer extends Layer {
    createTile(coords: Coords, done: (error: null, tile: HTMLElement) => void): HTMLElement;
  }

  const CRS: { Simple: unknown };
  function map(container: HTMLElement, options: Options): Map;
  function latLng(lat: number, lng: number): LatLng;
  function gridLayer(options: Options): GridLayer;
  function layerGroup(): LayerGroup;
  function rectangle(corners: LatLng[], options: Options): Layer;
  function circleMarker(place: LatLng, options: Options): CircleMarker;
}
