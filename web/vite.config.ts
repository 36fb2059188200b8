import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

// The binary embeds index.html, app.js, app.css and icon.svg, and nothing else.
export default defineConfig({
  plugins: [react()],
  build: {
    cssCodeSplit: false,
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 3000,
    rolldownOptions: {
      output: { codeSplitting: false, entryFileNames: 'app.js', assetFileNames: 'app[extname]' },
    },
  },
});
