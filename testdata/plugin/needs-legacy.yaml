apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec:
      containers:
        - name: report
          envFrom: [{secretRef: {name: absent}}]
          env: [{name: LEGACY, valueFrom: {secretKeyRef: {name: database-outputs, key: LEGACY}}}]
