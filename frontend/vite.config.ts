import tailwind from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const server = { target: process.env.MEMORY_TALK_SERVER ?? "http://127.0.0.1:8000", ws: true };

export default defineConfig({
  plugins: [react(), tailwind()],
  resolve: { tsconfigPaths: true },
  // The content security policy allows no font from a data: URL.
  build: { outDir: "../memorytalk/server/page", emptyOutDir: true, assetsInlineLimit: 0, chunkSizeWarningLimit: 700 },
  server: { proxy: { "/api": server, "/v1": server } },
});
