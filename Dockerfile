FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 UV_SYSTEM_PYTHON=1
WORKDIR /source

# The libraries get a layer of their own, which a change to Certo does not rebuild. The usual build of
# torch would bring gigabytes of CUDA.
COPY pyproject.toml .
RUN pip install --no-cache-dir uv && uv pip install --torch-backend cpu --requirements pyproject.toml
COPY . .
RUN uv pip install --no-deps .

RUN useradd --create-home --uid 1000 certo && install -d -o certo -g certo -m 700 /data /cache
USER certo
WORKDIR /home/certo
ENV CERTO_DATA_DIR=/data CERTO_CACHE_DIR=/cache HF_HOME=/cache/hub

EXPOSE 8000
CMD ["certo", "serve", "--host", "0.0.0.0"]
